"""Runs under Wine, and makes it report Windows 10 to the programs that start afterwards.

Wine 8 reports Windows 7, but its pipes treat an empty message as Windows 8 and later do. Python goes by
the reported version, so every process pool would wait for ever. Blender does not run on Windows 7.
"""

import winreg

with winreg.CreateKey(winreg.HKEY_CURRENT_USER, r"Software\Wine") as key:
    winreg.SetValueEx(key, "Version", 0, winreg.REG_SZ, "win10")
