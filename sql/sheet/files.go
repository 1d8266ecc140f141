package sheet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"footnote/sql"
)

const (
	maxFiles = 2000
	// A file is read once it has not changed for quietTime or, while a program
	// has it open for writing, for writerPause. A question waits settleWait for that.
	quietTime, writerPause, settleWait = time.Second, time.Minute, 3 * time.Second
)

var errBeingWritten = errors.New("it is still being written; ask again when it is complete")

// format returns a name's extension in lower case, looking through .gz.
func format(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// stem returns a file's name without its folder and extensions.
func stem(path string) string {
	name := filepath.Base(path)
	if isGzip(name) {
		name = name[:len(name)-len(".gz")]
	}
	return strings.TrimSuffix(name, filepath.Ext(name))
}

func isGzip(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gz") }

// IsTable reports whether a file's name says that it holds tables. Open says
// what to do about the formats among them that it cannot read.
func IsTable(name string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".parquet"}, format(name)) || isUnsupported(name)
}

func isUnsupported(name string) bool {
	return slices.Contains([]string{".xls", ".xlsb", ".ods", ".numbers"}, format(name))
}

// A listing is how a source's files looked at one moment.
type listing struct {
	paths    []string
	changed  []time.Time
	isFolder bool
	// version changes when any of them does.
	version string
}

func list(path string) (listing, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return listing{}, missingError(path)
	}
	if err != nil {
		return listing{}, err
	}
	l, candidates := listing{isFolder: info.IsDir()}, []string{path}
	if l.isFolder {
		if candidates, err = tablesIn(path); err != nil {
			return listing{}, err
		}
	}
	hash := sha256.New()
	for _, candidate := range candidates {
		info, err := os.Stat(candidate)
		if err == nil && info.Mode().IsRegular() {
			l.paths, l.changed = append(l.paths, candidate), append(l.changed, info.ModTime())
			fmt.Fprintln(hash, candidate, info.Size(), info.ModTime().UnixNano(), identity(info))
		}
	}
	l.version = fmt.Sprintf("%.8x", hash.Sum(nil))
	return l, nil
}

// tablesIn leaves out hidden files, and the locks that Excel keeps beside open ones.
func tablesIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		if IsTable(name) && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "~$") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if len(paths) > maxFiles {
		return nil, fmt.Errorf("it holds more than %d files; put them together, or load them into a database", maxFiles)
	}
	return paths, err
}

// listSettled waits briefly for whatever is writing the files to finish.
func listSettled(ctx context.Context, path string) (listing, error) {
	for deadline := time.Now().Add(settleWait); time.Now().Before(deadline); {
		files, err := list(path)
		if err != nil || files.isSettled() {
			return files, err
		}
		select {
		case <-ctx.Done():
			return listing{}, ctx.Err()
		case <-time.After(quietTime / 10):
		}
	}
	return listing{}, errBeingWritten
}

func (l listing) isSettled() bool {
	for i, path := range l.paths {
		age := time.Since(l.changed[i]).Abs()
		if age < quietTime || age < writerPause && hasWriter(path) {
			return false
		}
	}
	return true
}

type missingError string

func (e missingError) Error() string {
	return fmt.Sprintf("there is no file %s; correct the path in --db or in the database's url", string(e))
}

// isPassing reports whether err may go away while the files stay as they are.
func isPassing(err error) bool {
	_, onPath := errors.AsType[*fs.PathError](err)
	return onPath || errors.Is(err, errBeingWritten) || stopsAll(err)
}

// stopsAll reports whether err is no fault of the table that met it.
func stopsAll(err error) bool {
	_, isCache := errors.AsType[cacheError](err)
	return isCache || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// reason words a file's fault without the folders that lead to it.
func reason(err error) string {
	if _, missing := errors.AsType[missingError](err); missing {
		return "it is no longer there"
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err.Error()
	}
	return err.Error()
}

// publicError marks a file's fault as one that the asker may be told.
func publicError(path string, err error) error {
	if err == nil || stopsAll(err) {
		return err
	}
	return &sql.FileError{File: filepath.Base(path), Reason: reason(err)}
}
