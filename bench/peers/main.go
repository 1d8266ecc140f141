// Peers measures Footnote beside a LangGraph agent and Vanna, on Chinook and one
// scripted model. It needs Linux. docs/measurements.md has the command and the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"footnote/bench/modelstub"
)

const settings = `
model: {base_url: "${OPENAI_BASE_URL}", name: stub}
agent: {direct: false}
`

const (
	starts = 5
	warmUp = 25
)

type contestant struct {
	name    string
	command []string
}

// figures are what one contestant takes. Calls and cpuMS are for one question.
type figures struct{ calls, cpuMS, startMS, peakMiB, privateMiB float64 }

func main() {
	bot := flag.String("bot", "bot", "the built `binary`")
	python := flag.String("python", "", "the `interpreter` of an environment with bench/peers/requirements.txt; without it, only Footnote runs")
	database := flag.String("db", "../shared/data/chinook/chinook.sqlite", "Chinook as a SQLite `file`")
	questions := flag.Int("n", 500, "how many questions are measured")
	flag.Parse()
	if *questions < 1 {
		flag.Usage()
		os.Exit(2)
	}
	contestants := []contestant{{"Footnote", []string{absolute(*bot), "ask", "--json", "--db", absolute(*database), "-"}}}
	if *python != "" {
		contestants = append(contestants,
			contestant{"LangGraph", []string{absolute(*python), absolute("bench/peers/langgraph_peer.py"), absolute(*database)}},
			contestant{"Vanna", []string{absolute(*python), absolute("bench/peers/vanna_peer.py"), absolute(*database)}})
	}
	if err := compare(context.Background(), contestants, *questions); err != nil {
		log.Fatal(err)
	}
}

func absolute(path string) string {
	whole, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(whole)
	}
	if err != nil {
		log.Fatal(err)
	}
	return whole
}

func compare(ctx context.Context, contestants []contestant, questions int) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tmodel calls\tCPU ms\tstart ms\tpeak MiB\tprivate MiB")
	var own figures
	for i, c := range contestants {
		f, err := measure(ctx, c.command, questions)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.0f\t%.0f\t%.0f\n", c.name, f.calls, f.cpuMS, f.startMS, f.peakMiB, f.privateMiB)
		if i == 0 {
			own = f
			continue
		}
		fmt.Fprintf(table, "  Footnote's share\t%.2f\t%.2f\t%.2f\t%.2f\t%.2f\n",
			own.calls/f.calls, own.cpuMS/f.cpuMS, own.startMS/f.startMS, own.peakMiB/f.peakMiB, own.privateMiB/f.privateMiB)
	}
	return table.Flush()
}

func measure(ctx context.Context, command []string, questions int) (f figures, err error) {
	model := modelstub.Start(0, play)
	defer model.Close()
	dir, err := os.MkdirTemp("", "footnote-peers")
	if err != nil {
		return f, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(settings), 0o600); err != nil {
		return f, err
	}
	run := func(work func(*process) error) error {
		p, err := start(ctx, command, dir, model.URL)
		if err != nil {
			return err
		}
		return errors.Join(work(p), p.stop())
	}
	if f.startMS, err = timeToFirstAnswer(run); err != nil {
		return f, err
	}
	err = run(func(p *process) error {
		if err := p.ask(warmUp); err != nil {
			return err
		}
		calls := model.Calls()
		before, usageErr := p.usage()
		askErr := p.ask(questions)
		after, err := p.usage()
		f.calls, f.cpuMS = float64(model.Calls()-calls)/float64(questions), 1000*(after.seconds-before.seconds)/float64(questions)
		f.peakMiB, f.privateMiB = after.peakMiB, after.privateMiB
		return errors.Join(usageErr, askErr, err)
	})
	return f, err
}

// timeToFirstAnswer is a median, so the first start, which fills caches, does not decide it.
func timeToFirstAnswer(run func(func(*process) error) error) (milliseconds float64, err error) {
	times := make([]time.Duration, starts)
	for i := range times {
		began := time.Now()
		if err := run(func(p *process) error {
			defer func() { times[i] = time.Since(began) }()
			return p.ask(1)
		}); err != nil {
			return 0, err
		}
	}
	slices.Sort(times)
	return times[starts/2].Seconds() * 1000, nil
}
