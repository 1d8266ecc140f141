//go:build unix

// Command files measures how Footnote loads large files, beside DuckDB on the
// same CSV. It fails if a target is missed or an answer is wrong.
//
//	go build -o bot ./cmd/bot
//	go run ./bench/files -bot ./bot -python PYTHON_WITH_DUCKDB
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

const (
	question = "total amount by region"
	// duckQuery prints its rows as the bot's JSON has them.
	duckQuery = `import duckdb, json
rows = duckdb.sql("SELECT region, SUM(amount) FROM 'sales.csv' GROUP BY region").fetchall()
print(json.dumps({"queries": [{"rows": rows}]}))`
)

// A cost is a whole process's.
type cost struct {
	cpu time.Duration
	mb  float64
}

func main() {
	bot := flag.String("bot", "./bot", "the binary to measure")
	python := flag.String("python", "python3", "a Python that has duckdb")
	runs := flag.Int("runs", 3, "runs of each measurement on a million rows; the median counts")
	large := flag.Bool("large", true, "also load ten million rows and the workbook")
	flag.Parse()
	if err := run(context.Background(), *bot, *python, *runs, *large); err != nil {
		log.Fatal(err)
	}
}

// A bench is a folder with one file, and the totals that are in it.
type bench struct {
	bot, dir, file string
	totals         map[string]float64
}

func run(ctx context.Context, bot, python string, runs int, large bool) (err error) {
	b := bench{file: "sales.csv"}
	if b.bot, err = filepath.Abs(bot); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "footnote-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.totals, err = writeCSV(filepath.Join(b.dir, b.file), 1_000_000); err != nil {
		return err
	}
	costs := make([][]cost, 3)
	for range runs {
		duck, duckErr := b.measure(ctx, python, "-c", duckQuery)
		first, firstErr := b.ask(ctx, true)
		next, nextErr := b.ask(ctx, false)
		if err := errors.Join(duckErr, firstErr, nextErr); err != nil {
			return err
		}
		costs[0], costs[1], costs[2] = append(costs[0], duck), append(costs[1], first), append(costs[2], next)
	}
	duck, first, next := median(costs[0]), median(costs[1]), median(costs[2])
	report("DuckDB, 1,000,000 rows", duck, duck)
	report("Footnote, first answer", first, duck)
	report("Footnote, next process", next, duck)
	missed := errors.Join(
		target(first.cpu <= 12*duck.cpu, "the first answer in 12 times DuckDB's CPU"),
		target(first.mb <= 1.5*duck.mb, "the first answer in 1.5 times DuckDB's memory"),
		target(next.cpu <= 4*duck.cpu, "the next process in 4 times DuckDB's CPU"),
	)
	if !large {
		return missed
	}
	return errors.Join(missed, b.runLarge(ctx, duck))
}

func (b bench) runLarge(ctx context.Context, duck cost) (err error) {
	if b.totals, err = writeCSV(filepath.Join(b.dir, b.file), 10_000_000); err != nil {
		return err
	}
	rows, err := b.ask(ctx, true)
	if err != nil {
		return err
	}
	report("Footnote, 10,000,000 rows", rows, duck)
	b.file = "sales.xlsx"
	if b.totals, err = writeWorkbook(filepath.Join(b.dir, b.file), 200_000); err != nil {
		return err
	}
	book, err := b.ask(ctx, true)
	if err != nil {
		return err
	}
	report("Footnote, xlsx of 200,000 by 20", book, duck)
	return errors.Join(target(rows.mb <= 1.5*duck.mb, "ten million rows in the memory allowed for one million"), target(book.mb < 300, "the workbook in 300 MB"))
}

func (b bench) ask(ctx context.Context, cold bool) (cost, error) {
	if cold {
		config := os.WriteFile(filepath.Join(b.dir, "config.yaml"), []byte("limits: {query_timeout: 2m}\nagent: {timeout: 10m}\n"), 0o600)
		if err := errors.Join(config, os.RemoveAll(filepath.Join(b.dir, ".footnote"))); err != nil {
			return cost{}, err
		}
	}
	return b.measure(ctx, b.bot, "ask", "--json", "--db", b.file, question)
}

// measure runs a program, and checks the totals that it prints.
func (b bench) measure(ctx context.Context, program string, args ...string) (cost, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var out bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &out, os.Stderr
	var answer struct{ Queries []struct{ Rows [][2]any } }
	if err := errors.Join(cmd.Run(), json.Unmarshal(out.Bytes(), &answer)); err != nil || len(answer.Queries) == 0 || len(answer.Queries[0].Rows) != len(b.totals) {
		return cost{}, errors.Join(fmt.Errorf("%s gave %.500s", program, &out), err)
	}
	for _, row := range answer.Queries[0].Rows {
		if got, want := fmt.Sprintf("%.0f", row[1]), fmt.Sprintf("%.0f", b.totals[fmt.Sprint(row[0])]); got != want {
			return cost{}, fmt.Errorf("%s gave %s for %v, and not %s", program, got, row[0], want)
		}
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // it counts bytes
		peak /= 1024
	}
	return cost{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak}, nil
}

func median(costs []cost) cost {
	var cpus []time.Duration
	var mbs []float64
	for _, c := range costs {
		cpus, mbs = append(cpus, c.cpu), append(mbs, c.mb)
	}
	slices.Sort(cpus)
	slices.Sort(mbs)
	return cost{cpus[len(cpus)/2], mbs[len(mbs)/2]}
}

func report(name string, c, duck cost) {
	fmt.Printf("%-32s %6.2f s CPU (%5.1fx) %5.0f MB (%.2fx)\n", name, c.cpu.Seconds(), c.cpu.Seconds()/duck.cpu.Seconds(), c.mb, c.mb/duck.mb)
}

func target(met bool, what string) error {
	if met {
		return nil
	}
	return errors.New("missed: " + what)
}
