//go:build !linux

package sheet

import "io/fs"

func identity(fs.FileInfo) string { return "" }

func hasWriter(string) bool { return false }
