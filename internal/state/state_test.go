package state_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"footnote/internal/state"
	"footnote/internal/testkit/redistest"
)

// An opener connects once more to the same state, as another process would.
type opener func(state.Options) state.Store

var roomy = state.Options{Capacity: 1000, Share: 1000, Lease: time.Hour}

func onFile(t testing.TB) opener {
	path := filepath.Join(t.TempDir(), "state.sqlite")
	return func(o state.Options) state.Store { return opened(t)(state.OpenFile(t.Context(), path, o)) }
}

func onRedis(url, caFile string) func(testing.TB) opener {
	return func(t testing.TB) opener {
		server := state.Redis{URL: url, CAFile: caFile, Prefix: rand.Text()}
		return func(o state.Options) state.Store { return opened(t)(state.OpenRedis(t.Context(), server, o)) }
	}
}

func opened(t testing.TB) func(state.Store, error) state.Store {
	return func(s state.Store, err error) state.Store {
		must(t, err)
		t.Cleanup(func() { s.Close() })
		return s
	}
}

func TestEmbedded(t *testing.T) { suite(t, onFile) }
func TestRedis(t *testing.T)    { suite(t, onRedis(redistest.Start(t).URL(), "")) }
func TestRedisTLS(t *testing.T) { suite(t, onRedis(redistest.TLS(t))) }
func TestCluster(t *testing.T)  { suite(t, onRedis(redistest.Cluster(t), "")) }
func TestSentinel(t *testing.T) { suite(t, onRedis(redistest.Sentinel(t, redistest.Start(t)), "")) }

func suite(t *testing.T, fresh func(testing.TB) opener) {
	for name, test := range map[string]func(*testing.T, opener){
		"values are kept, bounded and expire":     testValues,
		"counters add up within their window":     testCounters,
		"fields are listed together":              testFields,
		"processes take turns":                    testTurns,
		"an item is taken once":                   testDuplicates,
		"a lane keeps its order":                  testOrder,
		"nobody has more than their share":        testShare,
		"a full inbox refuses and recovers":       testCapacity,
		"a dead worker's item is taken over":      testTakeover,
		"many workers lose and reorder no item":   testManyWorkers,
		"a renewed claim outlasts its first term": testRenewal,
	} {
		t.Run(name, func(t *testing.T) { test(t, fresh(t)) })
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put saves items named "lane/person/n".
func put(t testing.TB, s state.Store, names ...string) {
	t.Helper()
	for _, name := range names {
		part := strings.Split(name, "/")
		must(t, s.Put(t.Context(), state.Item{ID: name, Lane: part[0], Person: part[1], Body: []byte(name)}))
	}
}

func take(t *testing.T, s state.Store, want string) state.Claim {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	claim, err := s.Take(ctx)
	must(t, err)
	if string(claim.Body) != want {
		t.Fatalf("took %q, want %q", claim.Body, want)
	}
	return claim
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened:", what)
		}
	}
}

func testValues(t *testing.T, open opener) {
	ctx, s := t.Context(), open(roomy)
	get := func(key string) string {
		value, err := s.Get(ctx, key)
		must(t, err)
		return string(value)
	}
	must(t, open(roomy).Set(ctx, "kept", []byte("a\x00é"), time.Hour))
	must(t, s.Set(ctx, "brief", []byte("b"), 20*time.Millisecond))
	eventually(t, "the value expires", func() bool { return get("brief") == "" })
	if got := get("kept"); got != "a\x00é" {
		t.Errorf("got %q", got)
	}
	if must(t, s.Delete(ctx, "kept")); get("kept") != "" {
		t.Error("a deleted value is still there")
	}
	if s.Set(ctx, "big", make([]byte, state.MaxValue+1), time.Hour) == nil {
		t.Error("an oversized value was kept")
	}
}

func testCounters(t *testing.T, open opener) {
	ctx, s := t.Context(), open(roomy)
	_, _, err := open(roomy).Count(ctx, "k", 2, time.Hour)
	must(t, err)
	total, left, err := s.Count(ctx, "k", 3, 5*time.Hour)
	if err != nil || total != 5 || left > time.Hour || left < 50*time.Minute {
		t.Errorf("got %d with %v left, %v; want 5 with an hour left", total, left, err)
	}
	_, _, err = s.Count(ctx, "brief", 7, 20*time.Millisecond)
	must(t, err)
	eventually(t, "the counter starts again", func() bool {
		total, _, err := s.Count(ctx, "brief", 0, time.Hour)
		return err == nil && total == 0
	})
}

func testFields(t *testing.T, open opener) {
	ctx, s := t.Context(), open(roomy)
	for _, key := range []string{"k", "k2", "j"} {
		must(t, s.SetField(ctx, key, "a", []byte(key), time.Hour))
		must(t, s.SetField(ctx, key, "b", []byte("gone"), time.Hour))
	}
	must(t, s.SetField(ctx, "k", "b", nil, 0))
	must(t, s.SetField(ctx, "k", "é", []byte("new"), time.Hour))
	if got, err := open(roomy).Fields(ctx, "k"); err != nil || !maps.Equal(got, map[string]string{"a": "k", "é": "new"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func testTurns(t *testing.T, open opener) {
	ctx := t.Context()
	held, err := open(roomy).Hold(ctx, "k", "one who dies", 50*time.Millisecond)
	if err != nil || !held {
		t.Fatal(held, err)
	}
	var inside atomic.Int32
	var together sync.WaitGroup
	for range 3 {
		s := open(roomy)
		together.Go(func() {
			if err := state.InTurn(ctx, s, "k", time.Hour, func() {
				if inside.Add(1) > 1 {
					t.Error("two have the turn")
				}
				time.Sleep(30 * time.Millisecond)
				inside.Add(-1)
			}); err != nil {
				t.Error(err)
			}
		})
	}
	together.Wait()
}

func testDuplicates(t *testing.T, open opener) {
	s := open(roomy)
	put(t, open(roomy), "a/p/1", "a/p/1")
	must(t, s.Finish(t.Context(), take(t, s, "a/p/1")))
	put(t, s, "a/p/1", "a/p/2")
	take(t, s, "a/p/2")
}

func testOrder(t *testing.T, open opener) {
	s := open(roomy)
	put(t, s, "a/p/1", "a/q/2", "b/p/3")
	first := take(t, s, "a/p/1")
	take(t, s, "b/p/3")
	must(t, s.Finish(t.Context(), first))
	take(t, s, "a/q/2")
}

func testShare(t *testing.T, open opener) {
	s := open(state.Options{Capacity: 10, Share: 2, Lease: time.Hour})
	put(t, s, "a/eager/1", "b/eager/2", "c/eager/3", "d/calm/4")
	first := take(t, s, "a/eager/1")
	take(t, s, "b/eager/2")
	take(t, s, "d/calm/4")
	must(t, s.Finish(t.Context(), first))
	take(t, s, "c/eager/3")
}

func testCapacity(t *testing.T, open opener) {
	s := open(state.Options{Capacity: 1, Share: 1, Lease: time.Hour})
	put(t, s, "a/p/1", "a/p/1")
	if err := s.Put(t.Context(), state.Item{ID: "b/p/2", Body: []byte("x")}); !errors.Is(err, state.ErrFull) {
		t.Fatalf("got %v, want ErrFull", err)
	}
	must(t, s.Finish(t.Context(), take(t, s, "a/p/1")))
	put(t, s, "b/p/2")
	take(t, s, "b/p/2")
	must(t, s.Put(t.Context(), state.Item{ID: "slight", Body: []byte("x"), Slight: true}))
	if err := s.Put(t.Context(), state.Item{ID: "too", Body: []byte("x"), Slight: true}); !errors.Is(err, state.ErrFull) {
		t.Fatalf("got %v, want ErrFull", err)
	}
}

func testTakeover(t *testing.T, open opener) {
	hasty := state.Options{Capacity: 10, Share: 1, Lease: 50 * time.Millisecond}
	ctx, dead, heir := t.Context(), open(hasty), open(hasty)
	put(t, dead, "a/p/1", "a/p/2")
	stale := take(t, dead, "a/p/1")
	claim := take(t, heir, "a/p/1")
	if stale.Attempt != 1 || claim.Attempt != 2 {
		t.Errorf("attempts are %d and %d, want 1 and 2", stale.Attempt, claim.Attempt)
	}
	if renew, finish := dead.Renew(ctx, stale), dead.Finish(ctx, stale); !errors.Is(renew, state.ErrLost) || !errors.Is(finish, state.ErrLost) {
		t.Errorf("a stale claim got %v and %v, want ErrLost", renew, finish)
	}
	must(t, heir.Finish(ctx, claim))
	take(t, heir, "a/p/2")
}

func testRenewal(t *testing.T, open opener) {
	const lease = 400 * time.Millisecond
	s := open(state.Options{Capacity: 10, Share: 10, Lease: lease})
	put(t, s, "a/p/1")
	claim := take(t, s, "a/p/1")
	time.Sleep(lease)
	renewed := time.Now()
	must(t, s.Renew(t.Context(), claim))
	take(t, s, "a/p/1")
	if waited := time.Since(renewed); waited < lease*9/10 {
		t.Errorf("taken over %v after a renewal for %v", waited, lease)
	}
}

func testManyWorkers(t *testing.T, open opener) {
	const lanes, each = 6, 10
	options := state.Options{Capacity: 100, Share: 2, Lease: time.Hour}
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var (
		mu       sync.Mutex
		handled  = map[byte][]string{}
		finished int
		workers  sync.WaitGroup
	)
	for range 4 {
		s := open(options)
		workers.Go(func() {
			for {
				claim, err := s.Take(ctx)
				if err != nil {
					return
				}
				mu.Lock()
				handled[claim.Body[0]] = append(handled[claim.Body[0]], string(claim.Body))
				if finished++; finished == lanes*each {
					stop()
				}
				mu.Unlock()
				if err := s.Finish(t.Context(), claim); err != nil {
					t.Error(err)
				}
			}
		})
	}
	s, sent := open(options), map[byte][]string{}
	for n := range lanes * each {
		name := fmt.Sprintf("%d/%d/%d", n%lanes, n%4, n)
		sent[name[0]] = append(sent[name[0]], name)
		put(t, s, name)
	}
	workers.Wait()
	for lane, want := range sent {
		if !slices.Equal(handled[lane], want) {
			t.Errorf("handled %v, want %v", handled[lane], want)
		}
	}
}

func TestInboxOutlivesRedis(t *testing.T) {
	server := redistest.Start(t)
	s := onRedis(server.URL(), "")(t)(state.Options{Capacity: 10, Share: 1, Lease: 50 * time.Millisecond})
	put(t, s, "a/p/1", "a/p/2")
	take(t, s, "a/p/1")
	server.Kill()
	server.Run()
	eventually(t, "the client reconnects", func() bool { return s.Ping(t.Context()) == nil })
	must(t, s.Finish(t.Context(), take(t, s, "a/p/1")))
	must(t, s.Finish(t.Context(), take(t, s, "a/p/2")))

	server.Do("flushall")
	put(t, s, "b/p/3")
	take(t, s, "b/p/3")
}

func TestRedisRisksAndFormat(t *testing.T) {
	server := redistest.Start(t)
	address := state.Redis{URL: server.URL(), Prefix: "bot"}
	s := opened(t)(state.OpenRedis(t.Context(), address, roomy))
	if risks := s.Risks(t.Context()); risks != nil {
		t.Error(risks)
	}
	server.Do("config", "set", "appendonly", "no")
	server.Do("config", "set", "maxmemory", "1gb")
	server.Do("config", "set", "maxmemory-policy", "volatile-lru")
	if risks := s.Risks(t.Context()); len(risks) != 2 {
		t.Errorf("got %q, want two risks", risks)
	}
	server.Do("incr", "bot:format")
	if _, err := state.OpenRedis(t.Context(), address, roomy); err == nil || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("a newer format gives %v", err)
	}
}

func TestRedisFaultsNameTheFixAndKeepThePassword(t *testing.T) {
	locked := redistest.Start(t, "requirepass right")
	secure, _ := redistest.TLS(t)
	gone := redistest.Start(t)
	gone.Kill()
	with := func(url string) string { return strings.Replace(url, "://", "://:hunter2@", 1) }
	for url, want := range map[string]string{
		with(locked.URL()):                     "check the user and password",
		locked.URL():                           "check the user and password",
		with(secure):                           "redis.ca_file",
		with(gone.URL()):                       "start it, or correct redis.url",
		with(locked.URL()) + "?colour=red":     "colour",
		with("redis+sentinel://127.0.0.1:1"):   "master_name",
		with("http://127.0.0.1:1"):             "not a Redis address",
		"redis://:hunter2%zz@127.0.0.1:1":      "percent-encode",
		"redis://:hunter2/rest@127.0.0.1:1/15": "percent-encode",
	} {
		_, err := state.OpenRedis(t.Context(), state.Redis{URL: url}, roomy)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no password", url, err, want)
		}
	}
}

// BenchmarkInbox puts, takes and finishes one item, behind a backlog that
// cannot move.
func BenchmarkInbox(b *testing.B) {
	for name, fresh := range map[string]func(testing.TB) opener{"embedded": onFile, "redis": onRedis(redistest.Start(b).URL(), "")} {
		for _, backlog := range []int{0, 1000, 10_000} {
			b.Run(fmt.Sprintf("%s/backlog=%d", name, backlog), func(b *testing.B) {
				s := fresh(b)(state.Options{Capacity: backlog + 2, Share: 1, Lease: time.Hour})
				for n := range backlog + 1 {
					put(b, s, fmt.Sprintf("%d/flood/0", n))
				}
				_, err := s.Take(b.Context())
				must(b, err)
				for n := 0; b.Loop(); n++ {
					put(b, s, fmt.Sprint("a/p/", n))
					claim, err := s.Take(b.Context())
					must(b, err)
					must(b, s.Finish(b.Context(), claim))
				}
			})
		}
	}
}
