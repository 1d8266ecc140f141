//go:build !linux

package testdb

import "os/exec"

func tieToParent(*exec.Cmd) {}

func dropRoot(*exec.Cmd) error { return nil }
