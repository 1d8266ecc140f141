package state_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"footnote/internal/state"
	"footnote/internal/testkit/redistest"
)

// asVersion6 passes one connection on to a server, and makes INFO say 6.0.
func asVersion6(t *testing.T, server *redistest.Server) (url string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	far, err := new(net.Dialer).DialContext(t.Context(), "tcp", fmt.Sprint("127.0.0.1:", server.Port))
	must(t, err)
	t.Cleanup(func() { far.Close() })
	go func() {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		defer near.Close()
		go func() { _, _ = io.Copy(far, near) }()
		for reply := make([]byte, 1<<16); err == nil; {
			var n int
			n, err = far.Read(reply)
			if _, version, found := bytes.Cut(reply[:n], []byte("redis_version:")); found {
				copy(version, "6.0")
			}
			_, _ = near.Write(reply[:n])
		}
	}()
	return "redis://" + listener.Addr().String()
}

func TestAnOldRedisIsRefusedByName(t *testing.T) {
	t.Parallel()
	_, err := state.OpenRedis(t.Context(), state.Redis{URL: asVersion6(t, redistest.Start(t))}, roomy)
	if err == nil || !strings.Contains(err.Error(), "6.2 or later") {
		t.Errorf("got %v", err)
	}
}

// Hosted servers charge for each command. A slow machine can only send fewer.
func TestAnIdleWorkerSendsFewCommands(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	store := onRedis(server.URL(), "")(t)(roomy)
	server.Do("CONFIG", "RESETSTAT")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if _, err := store.Take(ctx); err == nil {
		t.Fatal("an empty inbox gave an item")
	}
	var commands int
	_, stats, _ := strings.Cut(server.Do("INFO", "stats"), "total_commands_processed:")
	if _, err := fmt.Sscan(stats, &commands); err != nil || commands > 15 {
		t.Errorf("%d commands, %v", commands, err)
	}
}
