//go:build unix

package rag

import "golang.org/x/sys/unix"

// changeTime moves even when a copy keeps the old size and modification time.
func changeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}
