// Writes Rhubarb's cues for raw 16 kHz sound: node rhubarb.mjs PACKAGE VOICE.raw CUES.json [WORDS.txt]
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, voice, out, words] = process.argv.slice(2);
const { Rhubarb } = await import(pathToFileURL(resolve(folder, "dist/index.js")));
const options = words ? { dialogText: readFileSync(words, "utf8") } : {};
writeFileSync(out, JSON.stringify(await Rhubarb.getLipSync(readFileSync(voice), options)));
