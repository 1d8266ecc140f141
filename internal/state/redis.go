package state

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed scripts/inbox.lua
	inboxSource string
	//go:embed scripts/count.lua
	countSource string
	//go:embed scripts/hold.lua
	holdSource string
)

// redisFormat is part of every key, and changes when their layout does.
const redisFormat = 1

type shared struct {
	client             redis.UniversalClient
	options            Options
	prefix             string
	inbox, count, hold *redis.Script
	inboxKeys          []string // in the order that inbox.lua names them
}

// OpenRedis connects to state that replicas share.
func OpenRedis(ctx context.Context, server Redis, options Options) (Store, error) {
	client, err := server.client()
	if err != nil {
		return nil, err
	}
	s := &shared{
		client: client, options: options, prefix: fmt.Sprintf("%s:v%d:", server.Prefix, redisFormat),
		inbox: redis.NewScript(inboxSource), count: redis.NewScript(countSource), hold: redis.NewScript(holdSource),
	}
	for _, name := range []string{"stream", "items", "lanes", "waiting", "in_hand", "sequence"} {
		s.inboxKeys = append(s.inboxKeys, s.inboxKey(name))
	}
	err = s.checkFormat(ctx, server.Prefix+":format")
	if err == nil {
		err = s.checkVersion(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return s, nil
}

// checkVersion refuses a server without XPENDING IDLE. One that hides its version passes.
func (s *shared) checkVersion(ctx context.Context) error {
	var major, minor int
	_, version, _ := strings.Cut(s.client.Info(ctx, "server").Val(), "redis_version:")
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	if err == nil && (major < 6 || major == 6 && minor < 2) {
		return fmt.Errorf("the Redis server has version %d.%d, and Footnote needs 6.2 or later", major, minor)
	}
	return nil
}

// checkFormat keeps this release from serving beside a later one, whose events
// it would not see.
func (s *shared) checkFormat(ctx context.Context, key string) error {
	switch format, err := s.client.Get(ctx, key).Int(); {
	case errors.Is(err, redis.Nil):
		return explainRedis(s.client.SetNX(ctx, key, redisFormat, 0).Err())
	case err == nil && format > redisFormat:
		return fmt.Errorf("the state in Redis has format %d and this release reads up to format %d; upgrade Footnote, or set another redis.prefix", format, redisFormat)
	default:
		return explainRedis(err)
	}
}

// Risks reads INFO, since hosted servers refuse CONFIG.
func (s *shared) Risks(ctx context.Context) (risks []string) {
	info := s.client.Info(ctx).Val()
	has := func(line string) bool { return strings.Contains(info, "\n"+line) }
	if has("aof_enabled:0") {
		risks = append(risks, "Redis keeps no append-only file, so a restart of it loses waiting questions; set appendonly yes")
	}
	if has("maxmemory_policy:") && !has("maxmemory_policy:noeviction") && !has("maxmemory:0") {
		risks = append(risks, "Redis evicts keys when it is full, which can lose or repeat answers; set maxmemory-policy noeviction")
	}
	return risks
}

// inboxKey has a hash tag, so that a cluster keeps the inbox on one node.
func (s *shared) inboxKey(name string) string { return "{" + s.prefix + "inbox}:" + name }

func (s *shared) Ping(ctx context.Context) error { return explainRedis(s.client.Ping(ctx).Err()) }
func (s *shared) Close() error                   { return s.client.Close() }

func (s *shared) Get(ctx context.Context, key string) ([]byte, error) {
	value, err := s.client.Get(ctx, s.prefix+"value:"+key).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	return value, err
}

func (s *shared) Set(ctx context.Context, key string, value []byte, keep time.Duration) error {
	if err := checkSize(value); err != nil {
		return err
	}
	return s.client.Set(ctx, s.prefix+"value:"+key, value, keep).Err()
}

func (s *shared) Delete(ctx context.Context, key string) error {
	return s.client.Del(ctx, s.prefix+"value:"+key).Err()
}

func (s *shared) Count(ctx context.Context, key string, n int64, window time.Duration) (int64, time.Duration, error) {
	reply, err := s.count.Run(ctx, s.client, []string{s.prefix + "count:" + key}, n, window.Milliseconds()).Int64Slice()
	if err != nil {
		return 0, 0, err
	}
	return reply[0], time.Duration(reply[1]) * time.Millisecond, nil
}

func (s *shared) SetField(ctx context.Context, key, field string, value []byte, keep time.Duration) error {
	key = s.prefix + "fields:" + key
	if value == nil {
		return s.client.HDel(ctx, key, field).Err()
	}
	if err := checkSize(value); err != nil {
		return err
	}
	_, err := s.client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		tx.HSet(ctx, key, field, value)
		tx.PExpire(ctx, key, keep)
		return nil
	})
	return err
}

func (s *shared) Fields(ctx context.Context, key string) (map[string]string, error) {
	return s.client.HGetAll(ctx, s.prefix+"fields:"+key).Result()
}

func (s *shared) Hold(ctx context.Context, key, holder string, lease time.Duration) (bool, error) {
	return s.hold.Run(ctx, s.client, []string{s.prefix + "lock:" + key}, holder, lease.Milliseconds()).Bool()
}

func (s *shared) Put(ctx context.Context, item Item) error {
	if err := checkSize(item.Body); err != nil {
		return err
	}
	keys := append(slices.Clip(s.inboxKeys), s.inboxKey("seen:"+item.ID))
	saved, err := s.inbox.Run(ctx, s.client, keys, "put", s.options.Share,
		s.options.roomFor(item), Remembered.Milliseconds(), digest(item.Lane), digest(item.Person), item.Body).Bool()
	if err == nil && !saved {
		return ErrFull
	}
	return err
}

func (s *shared) Take(ctx context.Context) (Claim, error) {
	for seen := "0"; ctx.Err() == nil; {
		claim, err := s.reclaim(ctx)
		if errors.Is(err, redis.Nil) {
			claim, err = s.next(ctx)
		}
		if !errors.Is(err, redis.Nil) {
			return claim, err
		}
		if seen, err = s.awaitEntry(ctx, seen); err != nil {
			return Claim{}, err
		}
	}
	return Claim{}, ctx.Err()
}

// reclaim takes over an item whose lease has run out, or returns redis.Nil.
func (s *shared) reclaim(ctx context.Context) (Claim, error) {
	reply, err := s.run(ctx, "reclaim", s.options.Lease.Milliseconds()).StringSlice()
	if err != nil {
		return Claim{}, err
	}
	attempt, err := strconv.Atoi(reply[1])
	return Claim{handle: reply[0], Attempt: attempt, Body: []byte(reply[2])}, err
}

// next takes a new item, or returns redis.Nil.
func (s *shared) next(ctx context.Context) (Claim, error) {
	// Claims are told apart by their attempt, so all workers share one name.
	streams, err := s.client.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: "workers", Consumer: "worker", Streams: []string{s.inboxKeys[0], ">"}, Count: 1, Block: -1,
	}).Result()
	if err != nil {
		return Claim{}, err
	}
	entry := streams[0].Messages[0]
	body, _ := entry.Values["body"].(string)
	return Claim{handle: entry.ID, Attempt: 1, Body: []byte(body)}, nil
}

// awaitEntry returns the id of the newest entry that follows one, as soon as there
// is any, or the same id when it is time to look for lapsed leases. A blocked
// read cannot be cancelled, so this one claims nothing, and can be abandoned.
func (s *shared) awaitEntry(ctx context.Context, after string) (string, error) {
	const longest = 5 * time.Second
	read := make(chan *redis.XStreamSliceCmd, 1)
	go func() {
		wait := max(min(s.options.Lease/4, longest), time.Millisecond)
		read <- s.client.XRead(ctx, &redis.XReadArgs{Streams: []string{s.inboxKeys[0], after}, Block: wait})
	}()
	select {
	case <-ctx.Done():
		return after, ctx.Err()
	case reply := <-read:
		streams, err := reply.Result()
		if errors.Is(err, redis.Nil) {
			return after, nil
		}
		if err != nil {
			return after, err
		}
		entries := streams[0].Messages
		return entries[len(entries)-1].ID, nil
	}
}

func (s *shared) Renew(ctx context.Context, claim Claim) error {
	return held(s.run(ctx, "renew", claim.handle, claim.Attempt).Bool())
}

func (s *shared) Finish(ctx context.Context, claim Claim) error {
	return held(s.run(ctx, "finish", claim.handle, claim.Attempt).Bool())
}

func (s *shared) run(ctx context.Context, operation string, args ...any) *redis.Cmd {
	return s.inbox.Run(ctx, s.client, s.inboxKeys, append([]any{operation, s.options.Share}, args...)...)
}

// digest gives a name the fixed width that inbox.lua relies on.
func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}
