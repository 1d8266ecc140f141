package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/prometheus/procfs"
)

// A process is a running contestant, which answers a line with a line.
type process struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

// start gives it no environment but the model's address, so that no key or
// tracing service of the user's takes part.
func start(ctx context.Context, args []string, dir, modelURL string) (*process, error) {
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stderr = dir, os.Stderr
	command.Env = []string{"HOME=" + dir, "OPENAI_BASE_URL=" + modelURL, "OPENAI_API_KEY=none", "PYTHONWARNINGS=ignore"}
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	return &process{command, in, bufio.NewReader(out)}, errors.Join(inErr, outErr, command.Start())
}

// ask puts n questions, one after another, and requires each right result.
func (p *process) ask(n int) error {
	for i := range n {
		t := tasks[i%len(tasks)]
		if _, err := fmt.Fprintln(p.in, t.question); err != nil {
			return err
		}
		if answer, err := p.out.ReadString('\n'); err != nil || !strings.Contains(answer, t.result) {
			return errors.Join(err, fmt.Errorf("the answer to %q lacks %s: %s", t.question, t.result, answer))
		}
	}
	return nil
}

// A usage is the CPU time so far, the most memory held, and the memory that no file backs.
type usage struct{ seconds, peakMiB, privateMiB float64 }

func (p *process) usage() (usage, error) {
	proc, err := procfs.NewProc(p.command.Process.Pid)
	if err != nil {
		return usage{}, err
	}
	stat, statErr := proc.Stat()
	status, statusErr := proc.NewStatus()
	return usage{stat.CPUTime(), float64(status.VmHWM) / (1 << 20), float64(status.RssAnon) / (1 << 20)}, errors.Join(statErr, statusErr)
}

func (p *process) stop() error { return errors.Join(p.in.Close(), p.command.Wait()) }
