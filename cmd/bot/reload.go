package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"footnote/internal/config"
)

// A reloader keeps the rights of a running bot in step with its configuration.
type reloader struct {
	*app
	apply func(*config.Config)
}

// watchAccess reloads access and http.tokens when their files change, and on
// SIGHUP, until stop is called. It calls apply, if set, after each reload.
func watchAccess(ctx context.Context, a *app, apply func(*config.Config)) (stop func()) {
	r := reloader{app: a, apply: apply}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(ctx, hangups) })
	return func() {
		cancel()
		watching.Wait()
		signal.Stop(hangups)
	}
}

// watch waits until a file has not changed between two ticks, since a half-written one
// may be valid, and lack its last rules.
func (r reloader) watch(ctx context.Context, hangups <-chan os.Signal) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	loaded, seen := r.configStamp, r.configStamp
	for {
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			loaded = r.flags.Stamp()
		case <-ticker.C:
			before := seen
			seen = r.flags.Stamp()
			if seen == loaded || seen != before {
				continue
			}
			loaded = seen
		}
		if err := r.reload(ctx); err != nil {
			r.log.Error("the configuration was not reloaded, so the rights stay as they were", "error", err)
		}
	}
}

func (r reloader) reload(ctx context.Context) error {
	cfg, err := config.Load(r.flags)
	if err != nil {
		return err
	}
	// A file that is missing or empty is valid, and would drop every rule.
	if cfg.Demo && !r.asRead.Demo {
		return errors.New("it lists no sources, so it may be missing or empty")
	}
	if err := r.databases.checkRoles(ctx, cfg.Directory); err != nil {
		return err
	}
	r.cfg.Directory.Replace(cfg.Directory)
	if r.apply != nil {
		r.apply(cfg)
	}
	r.log.Info("reloaded access and http.tokens")
	others := slices.DeleteFunc(r.asRead.ChangedKeys(cfg), func(key string) bool { return strings.HasPrefix(key, "access.") || key == "http.tokens" })
	if len(others) > 0 {
		r.log.Warn("these changed keys take effect only after a restart", "keys", strings.Join(others, ", "))
	}
	return nil
}
