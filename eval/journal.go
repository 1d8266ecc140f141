package eval

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"footnote/internal/textfile"
)

const journalVersion = 1

// A Journal is a run on disk: a header line, and then each result as it comes.
// A later line replaces an earlier one for the same case.
type Journal struct {
	// Setup is what the results depend on, in the words given when the run began.
	Setup   string
	Results []Result

	file *os.File
	// places holds each result's index, and lines what was last saved of it.
	places map[string]int
	lines  map[string]string
}

type journalHeader struct {
	Version int    `json:"footnote_run"`
	Setup   string `json:"setup"`
}

// OpenJournal opens the run at path, or begins one there under setup.
func OpenJournal(path, setup string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j := &Journal{Setup: setup, file: file, places: map[string]int{}, lines: map[string]string{}}
	if err := j.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return j, nil
}

func (j *Journal) load() error {
	reader := bufio.NewReader(j.file)
	first, err := reader.ReadBytes('\n')
	var header journalHeader
	switch {
	case len(first) == 0 && errors.Is(err, io.EOF):
		return json.NewEncoder(j.file).Encode(journalHeader{journalVersion, j.Setup})
	case err != nil || json.Unmarshal([]byte(textfile.Input(first)), &header) != nil || header.Version == 0:
		return errors.New("this is not a saved run, so it is left as it is; name a new file")
	case header.Version > journalVersion:
		return fmt.Errorf("the run has format %d, and this release reads up to %d; use a newer release", header.Version, journalVersion)
	}
	j.Setup = header.Setup
	for size, n := int64(len(first)), 2; ; n++ {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // a line with no end was cut short, and its case is asked again
			_, err := j.file.Seek(size, io.SeekStart)
			return errors.Join(err, j.file.Truncate(size))
		}
		size += int64(len(line))
		if err == nil && len(bytes.TrimSpace(line)) > 0 {
			var result Result
			decoder := json.NewDecoder(bytes.NewReader(line))
			decoder.UseNumber() // so that large integers stay exact
			err = decoder.Decode(&result)
			j.remember(result, string(line))
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
}

func (j *Journal) remember(result Result, line string) {
	key := result.key()
	if _, known := j.places[key]; !known {
		j.places[key], j.Results = len(j.Results), append(j.Results, Result{})
	}
	j.Results[j.places[key]], j.lines[key] = result, line
}

// Save adds a result, unless it is there as it stands.
func (j *Journal) Save(result Result) error {
	data, err := json.Marshal(result)
	line := string(data) + "\n"
	if err != nil || j.lines[result.key()] == line {
		return err
	}
	j.remember(result, line)
	_, err = j.file.WriteString(line)
	return err
}

// Cases returns the cases that have a result.
func (j *Journal) Cases() (cases []Case) {
	for _, results := range byCase(j.Results) {
		cases = append(cases, results[0].Case)
	}
	return cases
}

// Close flushes the run to disk.
func (j *Journal) Close() error { return errors.Join(j.file.Sync(), j.file.Close()) }
