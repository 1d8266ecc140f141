//go:build unix

package rag

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// changeTime moves even when a copy keeps the old size and modification time.
func changeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}

// device names the file system that holds path.
func device(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprint(stat.Dev)
}
