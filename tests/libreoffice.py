"""Typing into a workbook and saving it with LibreOffice Calc itself, through a macro in a new profile."""

import shutil
import subprocess
from xml.sax.saxutils import escape

import openpyxl

from tests.needs import require

_MACRO = """
Sub Main
  On Error GoTo Done
  Dim book, enter(0) As New com.sun.star.beans.PropertyValue, kind(0) As New com.sun.star.beans.PropertyValue
  book = StarDesktop.loadComponentFromURL("{source}", "_blank", 0, Array())
  keyboard = createUnoService("com.sun.star.frame.DispatchHelper")
  enter(0).Name = "StringName"
  {typing}
  book.CurrentController.select(book.Sheets.getByName("{sheet}").getCellByPosition(0, 1))
  keyboard.executeDispatch(book.CurrentController.Frame, ".uno:SortDescending", "", 0, Array())
  kind(0).Name = "FilterName"
  kind(0).Value = "Calc MS Excel 2007 XML"
  book.storeToURL("{target}", kind())
  book.close(True)
Done:
  StarDesktop.terminate()
End Sub
"""
_TYPING = """
  book.CurrentController.select(book.Sheets.getByName("{sheet}").getCellByPosition({column}, {row}))
  enter(0).Value = "{text}"
  keyboard.executeDispatch(book.CurrentController.Frame, ".uno:EnterString", "", 0, enter())
"""


def type_and_save(source, target, sheet="All decisions", **columns):
    """Each keyword is a column, with what to type in it by line. The sheet is then sorted."""
    program = shutil.which("soffice")
    require(program, "needs LibreOffice Calc on the PATH")
    header, *rows = openpyxl.load_workbook(source)[sheet].values
    row_of = {row[0]: number for number, row in enumerate(rows, start=1)}
    typing = "".join(
        _TYPING.format(sheet=sheet, column=header.index(column), row=row_of[line], text=text)
        for column, cells in columns.items()
        for line, text in cells.items()
    )
    macro = _MACRO.format(source=source.as_uri(), target=target.as_uri(), sheet=sheet, typing=typing)
    profile = target.parent / "profile"
    start = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    subprocess.run([*start, "--terminate_after_init"], check=True, timeout=300)
    (profile / "user/basic/Standard/Module1.xba").write_text(
        '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1" '
        f'script:language="StarBasic">{escape(macro)}</script:module>',
        encoding="utf-8",
    )
    subprocess.run([*start, "macro:///Standard.Module1.Main"], check=True, timeout=300)
    return target
