// Package recovery keeps a panic in one question from ending the process.
package recovery

import (
	"errors"
	"log/slog"
	"runtime/debug"
)

var errPanic = errors.New("something went wrong on my side; the log has the details")

// Do runs work. A panic is logged, and returned as an error that anyone may read.
func Do(log *slog.Logger, work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("a question caused a panic", "cause", cause, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	work()
	return nil
}
