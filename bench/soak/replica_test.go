//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"footnote/internal/testkit/chattest"
)

// A replica is "bot serve" under a supervisor, which starts it again whenever it ends.
type replica struct {
	*rig
	dir, data string
	process   atomic.Pointer[os.Process]
	stop      func()
}

// start runs n more replicas at once, and waits until they take events.
func (r *rig) start(n int) {
	r.Helper()
	for range n {
		r.replicas = append(r.replicas, r.supervise())
	}
	for _, p := range r.replicas {
		chattest.Eventually(r, "a replica connects", func() bool {
			log := p.log()
			return strings.Contains(log, "connected to Slack") && (r.config["discord"] == nil || strings.Contains(log, "connected to Discord"))
		})
	}
}

func (r *rig) supervise() *replica {
	bot, err := binary()
	must(r, err)
	p := &replica{rig: r, dir: r.TempDir()}
	if p.data, _ = r.config["data_dir"].(string); p.data == "" {
		p.data = filepath.Join(p.dir, ".footnote")
	}
	config, err := json.Marshal(r.config)
	must(r, err)
	must(r, os.WriteFile(filepath.Join(p.dir, "config.yaml"), config, 0o600))
	log, err := os.Create(filepath.Join(p.dir, "log"))
	must(r, err)

	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer log.Close()
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			cmd := exec.CommandContext(ctx, bot, "serve")
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, []string{"HOME=" + p.dir}, log, log
			cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
			if cmd.Start() == nil {
				p.process.Store(cmd.Process)
				_ = cmd.Wait() // it is killed, or cannot start while a service is down
			}
		}
	}()
	p.stop = func() { cancel(); <-ended }
	r.Cleanup(func() { p.stop(); p.examineLog() })
	return p
}

// run runs another command of the bot beside the replica, and returns what it prints.
func (p *replica) run(args ...string) (string, error) {
	bot, err := binary()
	must(p, err)
	cmd := exec.CommandContext(p.Context(), bot, args...)
	cmd.Dir, cmd.Env = p.dir, []string{"HOME=" + p.dir}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

var crashed = regexp.MustCompile(`(?m)^(panic:|fatal error:|WARNING: DATA RACE)|caused a panic`)

func (p *replica) examineLog() {
	log := p.log()
	if at := crashed.FindStringIndex(log); at != nil {
		p.Errorf("a replica crashed: %.6000s", log[at[0]:])
	}
	if !p.Failed() {
		return
	}
	kept, err := os.CreateTemp("", "soak-*.log")
	must(p, err)
	defer kept.Close()
	_, err = kept.WriteString(log)
	must(p, err)
	p.Logf("a replica's log is in %s, and ends:\n%s", kept.Name(), log[max(0, len(log)-2000):])
}

func (p *replica) log() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "log"))
	return string(text)
}

func (p *replica) signal(s syscall.Signal) {
	_ = p.process.Load().Signal(s) // it may be between two lives
}

var address = regexp.MustCompile(`Open (http://[\d.:]+)/`)

// metrics returns the figures of /metrics, and the number of "sockets".
func (p *replica) metrics() map[string]float64 {
	links := address.FindAllStringSubmatch(p.log(), -1)
	request, err := http.NewRequestWithContext(p.Context(), http.MethodGet, links[len(links)-1][1]+"/metrics", nil)
	must(p, err)
	request.Header.Set("Authorization", "Bearer "+adminToken)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(p, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(p, err)
	figures := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		figures[name], _ = strconv.ParseFloat(value, 64)
	}
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.process.Load().Pid))
	for _, file := range files {
		if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
			figures["sockets"]++
		}
	}
	return figures
}
