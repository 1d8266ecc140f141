package rag

import (
	"fmt"
	"io/fs"
	"time"
)

// readerVersion goes up whenever files would be read or cut differently, so
// that a new release reads them again.
const readerVersion = 1

// stamp differs whenever a file may have changed. It is empty, which means
// "look inside", for a file so fresh that a coarse clock could hide another write.
func stamp(path string, info fs.FileInfo) string {
	if time.Since(info.ModTime()).Abs() < 2*time.Second {
		return ""
	}
	return fmt.Sprint(readerVersion, info.Size(), info.ModTime().UnixNano(), changeTime(path))
}
