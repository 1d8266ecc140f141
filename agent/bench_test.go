package agent

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tiktoken-go/tokenizer/codec"

	"footnote/internal/testkit/testenv"
	"footnote/llm"
	"footnote/llm/llmtest"
)

func spider(b *testing.B) (paths, questions []string) {
	paths, _ = filepath.Glob(filepath.Join(testenv.Shared(b, "data/spider/databases"), "*.sqlite"))
	file, err := os.Open(testenv.Shared(b, "data/spider/cases.jsonl"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var c struct{ Question string }
		if err := json.Unmarshal(lines.Bytes(), &c); err != nil {
			b.Fatal(err)
		}
		questions = append(questions, c.Question)
	}
	return paths, questions
}

// generated makes 300 databases of 5,000 tables in all, from a vocabulary so
// small that most words are in many of them.
func generated(b *testing.B) (paths, questions []string) {
	random, dir := rand.New(rand.NewPCG(1, 2)), b.TempDir()
	nouns := strings.Fields(`account agent asset batch booking branch budget campaign carrier claim contract coupon course crew customer
		device driver employee event flight grant hotel incident invoice lease lesson licence loan machine member order parcel
		patient permit plant policy product project quote refund route sensor shift shipment station student supplier survey
		tenant ticket trial vehicle vendor visit warehouse`)
	measures := strings.Fields("amount cost weight duration score capacity distance price quantity rating")
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	for d := range 300 {
		var script strings.Builder
		parent := ""
		for _, n := range random.Perm(len(nouns))[:16+min(1, d%3)] {
			table, measure := pick(nouns)+"_"+nouns[n], pick(measures)
			fmt.Fprintf(&script, "CREATE TABLE %s (id INTEGER PRIMARY KEY, name TEXT, status TEXT, %s REAL, %s_count INTEGER, created_at DATETIME", table, measure, pick(nouns))
			if parent != "" {
				fmt.Fprintf(&script, ", %s_id INTEGER REFERENCES %[1]s", parent)
			}
			fmt.Fprintf(&script, `); INSERT INTO %s (name, status, %s) WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < 20)
				SELECT 'Item %d-' || i, iif(i %% 2, 'open', 'closed'), i FROM n;`, table, measure, random.IntN(1e6))
			words := strings.ReplaceAll(table, "_", " ")
			if parent = table; n%8 == 0 {
				questions = append(questions, "What is the average "+measure+" of open "+words+"s?", "Which "+words+" grew fastest in "+measure+" since it was created?")
			}
		}
		paths = append(paths, createDatabase(b, filepath.Join(dir, fmt.Sprintf("db%d.sqlite", d)), "BEGIN;"+script.String()+"COMMIT;"))
	}
	return paths, questions
}

func agentOn(b *testing.B, paths []string, options Options) *Agent {
	for _, path := range paths {
		options.Databases = append(options.Databases, openDatabase(b, path, ""))
	}
	a, err := New(options)
	if err != nil {
		b.Fatal(err)
	}
	if _, err := a.Route(b.Context(), Question{Text: "How many are there?", Who: admin}); err != nil {
		b.Fatal(err)
	}
	return a
}

var workloads = map[string]func(*testing.B) (paths, questions []string){"spider": spider, "generated": generated}

func BenchmarkRoute(b *testing.B) {
	for name, load := range workloads {
		b.Run(name, func(b *testing.B) {
			paths, questions := load(b)
			a := agentOn(b, paths, Options{})
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				started := time.Now()
				if _, err := a.Route(b.Context(), Question{Text: questions[i%len(questions)], Who: admin}); err != nil {
					b.Fatal(err)
				}
				times = append(times, time.Since(started))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}

// BenchmarkWarmStart opens every database and routes one question, with the
// samples of values already on disk.
func BenchmarkWarmStart(b *testing.B) {
	paths, _ := generated(b)
	options := Options{CacheDir: b.TempDir()}
	agentOn(b, paths, options)
	for b.Loop() {
		for _, db := range agentOn(b, paths, options).options.Databases {
			db.Close()
		}
	}
}

// BenchmarkPromptSize counts the tokens of a question's first prompt,
// against one prompt with every schema.
func BenchmarkPromptSize(b *testing.B) {
	tokenizer := codec.NewO200kBase()
	count := func(text string) float64 {
		n, err := tokenizer.Count(text)
		if err != nil {
			b.Fatal(err)
		}
		return float64(n)
	}
	for name, load := range workloads {
		b.Run(name, func(b *testing.B) {
			paths, questions := load(b)
			var sent, stable float64
			model := llmtest.Func(func(req llm.Request) (string, error) {
				sent, stable = sent+count(llmtest.Prompt(req)), stable+count(req.Messages[0].Content)
				return `{"kind":"write"}`, nil
			})
			a := agentOn(b, paths, Options{Model: model, NoDirect: true})
			for i := 0; b.Loop(); i++ {
				a.Ask(b.Context(), Question{Text: questions[i%len(questions)], Who: admin, Assume: true})
			}
			b.ReportMetric(sent/float64(b.N), "prompt-tokens")
			b.ReportMetric(stable/float64(b.N), "system-tokens")
			sent = 0
			a.AskStandard(b.Context(), Question{Text: questions[0], Who: admin}, 1)
			b.ReportMetric(sent, "all-schemas-tokens")
		})
	}
}
