package approval

import "golang.org/x/sys/windows"

const terminalInput, terminalOutput = "CONIN$", "CONOUT$"

func discardInput(fd uintptr) error { return windows.FlushConsoleInputBuffer(windows.Handle(fd)) }
