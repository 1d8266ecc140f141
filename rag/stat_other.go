//go:build !unix

package rag

func changeTime(string) int64 { return 0 }

func device(string) string { return "" }
