package extract

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

type response struct {
	Draft      *draft
	Unreadable Unreadable
	Failure    string
}

// Serve reads files for the [Reader] that started this process, until in ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	requests, responses := gob.NewDecoder(in), gob.NewEncoder(out)
	for {
		var req request
		if err := requests.Decode(&req); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		d, err := parse(ctx, req)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		res := response{Draft: d}
		if err != nil && !errors.As(err, &res.Unreadable) {
			res.Failure = err.Error()
		}
		if err := responses.Encode(res); err != nil {
			return err
		}
	}
}

// workers reads files in child processes. WebAssembly cannot be interrupted
// without slowing it severalfold, and while it runs it holds up the garbage
// collector, and with it every answer.
type workers struct {
	command []string

	mu   sync.Mutex
	idle []*worker
}

type worker struct {
	process   *exec.Cmd
	kill      context.CancelFunc
	requests  *gob.Encoder
	responses *gob.Decoder
}

func (ws *workers) read(ctx context.Context, req request) (*draft, error) {
	w, err := ws.take()
	if err != nil {
		return nil, fmt.Errorf("cannot start a process to read it: %w", err)
	}
	keep := context.AfterFunc(ctx, w.kill)
	var res response
	err = w.requests.Encode(req)
	if err == nil {
		err = w.responses.Decode(&res)
	}
	if !keep() || err != nil {
		w.stop()
		return nil, fmt.Errorf("the process that read it ended (%s); check that the machine has memory to spare", w.process.ProcessState)
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.idle = append(ws.idle, w)
	switch {
	case res.Unreadable != "":
		return nil, res.Unreadable
	case res.Failure != "":
		return nil, errors.New(res.Failure)
	}
	return res.Draft, nil
}

func (ws *workers) take() (*worker, error) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if last := len(ws.idle) - 1; last >= 0 {
		w := ws.idle[last]
		ws.idle = ws.idle[:last]
		return w, nil
	}
	life, kill := context.WithCancel(context.Background())
	process := exec.CommandContext(life, ws.command[0], ws.command[1:]...)
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		kill()
		return nil, err
	}
	return &worker{process: process, kill: kill, requests: gob.NewEncoder(in), responses: gob.NewDecoder(out)}, nil
}

func (ws *workers) rest() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.idle {
		w.stop()
	}
	ws.idle = nil
}

func (w *worker) stop() {
	w.kill()
	_ = w.process.Wait() // it can only say that the process was killed
}
