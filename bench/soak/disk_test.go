//go:build linux

package soak

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"footnote/bench/modelstub"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

// FOOTNOTE_SMALL_DISK is a folder on a small file system, which this fills.
func TestAFullDisk(t *testing.T) {
	disk := testenv.OptIn(t, "FOOTNOTE_SMALL_DISK")
	var size syscall.Statfs_t
	if must(t, syscall.Statfs(disk, &size)); size.Blocks*uint64(size.Bsize) > 1<<30 {
		t.Fatal("FOOTNOTE_SMALL_DISK is on a file system of over 1 GiB, which is not to be filled")
	}
	dir, err := os.MkdirTemp(disk, "soak") //nolint:usetesting // it has to be on that disk
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	r := newRig(t, false, modelstub.Start(300*time.Millisecond, writeSQL))
	r.config["data_dir"], r.config["chat"] = filepath.Join(dir, "data"), object{"takeover_after": "4s"}
	r.start(1)
	c := r.newCrowd()
	c.warmUp()

	ctx, cancel := context.WithTimeout(t.Context(), 3*chattest.Patience)
	defer cancel()
	arrived := make(chan struct{})
	go func() {
		defer close(arrived)
		c.arrive(ctx, storm{seed: 1, questions: 600, visitors: 100, between: 50 * time.Millisecond})
	}()
	const complaint = "the disk that holds data_dir is full"
	ballast := filepath.Join(dir, "ballast")
	for _, crash := range []bool{false, true} {
		time.Sleep(time.Second)
		complaints := r.logged(complaint)
		fill(t, ballast)
		chattest.Eventually(t, "the log names the cause", func() bool { return r.logged(complaint) > complaints })
		if time.Sleep(2 * time.Second); crash {
			r.replicas[0].signal(syscall.SIGKILL)
			time.Sleep(5 * time.Second)
		}
		must(t, os.Remove(ballast))
		answered := r.logged("msg=answered")
		chattest.Eventually(t, "the bot carries on", func() bool { return r.logged("msg=answered") > answered })
	}
	<-arrived
	c.audit(chattest.Patience)
	r.checkFiles()
	t.Logf("the cause was logged %d times", r.logged(complaint))
}

func fill(t *testing.T, path string) {
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	for block := make([]byte, 4096); err == nil; {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
}
