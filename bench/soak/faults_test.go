//go:build linux

package soak

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"footnote/bench/modelstub"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/httpfault"
)

// A storm is the size and pace of a fault run.
type storm struct {
	seed      uint64
	questions int
	// visitors is the most at once, so that a slow machine does not get all
	// questions before the first blow.
	visitors int64
	// between is the mean time between two questions, and calm between two blows.
	between, calm time.Duration
	// lease is chat.takeover_after, and stall how long a stalled request takes.
	lease, stall time.Duration
	odds         float64 // of a fault, for each request to the model or a platform
}

// sized returns a short storm, or a long one if FOOTNOTE_FAULTS is its number of questions.
func sized(t *testing.T) storm {
	s := storm{
		questions: 120, visitors: 24, between: 100 * time.Millisecond, calm: 1200 * time.Millisecond,
		lease: 4 * time.Second, stall: 400 * time.Millisecond, odds: 0.05,
	}
	if n := os.Getenv("FOOTNOTE_FAULTS"); n != "" {
		s = storm{
			questions: number(t, n), visitors: 400, between: 60 * time.Millisecond, calm: 5 * time.Second,
			lease: 15 * time.Second, stall: 5 * time.Second, odds: 0.03,
		}
	} else {
		t.Parallel()
	}
	s.seed = uint64(number(t, cmp.Or(os.Getenv("FOOTNOTE_SEED"), "1")))
	return s
}

func TestFaultsAmongReplicas(t *testing.T) {
	s := sized(t)
	r := newRig(t, true, modelstub.Start(300*time.Millisecond, writeSQL))
	outage := func() { time.Sleep(s.calm / 2) }
	r.weather(s, 2, map[string]func(){
		"SIGKILL the first":  func() { r.replicas[0].signal(syscall.SIGKILL) },
		"SIGKILL the second": func() { r.replicas[1].signal(syscall.SIGKILL) },
		"SIGKILL both":       func() { r.replicas[0].signal(syscall.SIGKILL); r.replicas[1].signal(syscall.SIGKILL) },
		"SIGTERM the first":  func() { r.replicas[0].signal(syscall.SIGTERM) },
		"SIGKILL Redis":      func() { r.redis.Kill(); outage(); r.redis.Run() },
		"restart PostgreSQL": func() { r.postgres.Stop(); outage(); r.postgres.Start() },
		"drop the sockets":   func() { r.slack.Drop(); r.discord.Drop() },
	})
}

func TestFaultsWhenEmbedded(t *testing.T) {
	s := sized(t)
	s.calm *= 2 // there is nobody else to do the work
	r := newRig(t, false, modelstub.Start(300*time.Millisecond, writeSQL))
	r.weather(s, 1, map[string]func(){
		"SIGKILL":          func() { r.replicas[0].signal(syscall.SIGKILL) },
		"drop the sockets": func() { r.slack.Drop(); r.discord.Drop() },
	})
	r.checkFiles()
}

// weather deals out blows, each in its turn, for as long as a crowd is asking.
func (r *rig) weather(s storm, replicas int, blows map[string]func()) {
	r.config["chat"] = object{"takeover_after": s.lease.String()}
	r.config["schedules"] = object{"min_interval": "1m"}
	r.start(replicas)
	c := r.newCrowd()
	c.warmUp()
	subscribers := c.subscribe()
	services := map[string]*httpfault.Injector{"the model": &r.model.Mishaps, "Slack": &r.slack.Random, "Discord": &r.discord.Random}
	for name, service := range services {
		service.Start(s.seed+uint64(len(name)), s.odds, s.stall)
	}
	waiting, giveUp := context.WithCancel(r.Context())
	defer giveUp()
	storming, calm := context.WithCancel(r.Context())
	defer calm()
	subscribers.drive(storming)
	var arrived atomic.Bool
	go func() { c.arrive(waiting, s); arrived.Store(true) }()

	random, dealt := rand.New(rand.NewPCG(s.seed, 1)), map[string]int{}
	for deck := []string(nil); !arrived.Load() || len(dealt) < len(blows); deck = deck[1:] {
		if len(deck) == 0 {
			deck = slices.Sorted(maps.Keys(blows))
			random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		// A blow should find the bot at work, and not still starting.
		for calls := r.model.Calls(); r.model.Calls() == calls && !arrived.Load(); {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(jitter(random, s.calm))
		blows[deck[0]]()
		dealt[deck[0]]++
	}
	r.Logf("seed %d; blows: %v", s.seed, dealt)
	for name, service := range services {
		r.Logf("faults of %s: %v", name, service.Stop())
	}

	patience := chattest.Patience + 4*s.lease
	defer time.AfterFunc(patience, giveUp).Stop()
	calm()
	subscribers.audit()
	t := c.audit(patience)
	r.Logf("%d attempts failed and were repeated; %d model calls", r.logged("will be tried again"), r.model.Calls())
	if t.answers < t.acknowledged/2 {
		r.Errorf("only %d of %d questions got an answer rather than a notice", t.answers, t.acknowledged)
	}
}

func jitter(random *rand.Rand, mean time.Duration) time.Duration {
	return mean/2 + time.Duration(random.Int64N(int64(mean)))
}

// arrive sends visitors of every kind, until enough questions are on their way.
func (c *crowd) arrive(ctx context.Context, s storm) {
	random := rand.New(rand.NewPCG(s.seed, 2))
	for c.asked < s.questions {
		for since := time.Now(); c.present.Load() >= s.visitors; time.Sleep(10 * time.Millisecond) {
			if time.Since(since) > 2*chattest.Patience {
				c.Error("the bot has stopped answering")
				return
			}
		}
		how := style(random.IntN(3))
		ratings := make([]string, 1)
		if how != byCommand {
			ratings = make([]string, min(1+random.IntN(3), s.questions-c.asked))
		}
		for i := range ratings {
			if random.IntN(2) == 0 {
				ratings[i] = "👍"
			}
		}
		if random.IntN(4) == 0 {
			ratings[len(ratings)-1] = "👎"
		}
		c.send(ctx, random.IntN(2) == 0, how, ratings...)
		time.Sleep(jitter(random, s.between*time.Duration(len(ratings))))
	}
}
