-- The inbox. A stream with a consumer group gives out items, counts attempts
-- and times leases, but knows nothing of order or fairness. So an item enters
-- the stream only when it is first in its lane and its person has less than
-- their share there; until then it waits in sorted sets.
--
-- Lanes, people and sequence numbers have fixed widths, so that a member
-- "owner .. seq" sorts by owner, then by age.
local stream, items, lanes, waiting, in_hand, sequence = unpack(KEYS)
local operation, share = ARGV[1], tonumber(ARGV[2])
local group, consumer, width = 'workers', 'worker', 32

local function read(seq)
  local item = redis.call('HGET', items, seq)
  return item:sub(1, width), item:sub(width + 1, 2 * width), item:sub(2 * width + 1)
end

local function oldest(set, owner)
  local member = redis.call('ZRANGEBYLEX', set, '[' .. owner, '(' .. owner .. '~', 'LIMIT', 0, 1)[1]
  return member and member:sub(width + 1)
end

local function admit(person)
  local seq = oldest(waiting, person)
  if seq and tonumber(redis.call('HGET', in_hand, person) or 0) < share then
    local _, _, body = read(seq)
    redis.call('ZREM', waiting, person .. seq)
    redis.call('HINCRBY', in_hand, person, 1)
    redis.call('XADD', stream, '*', 'seq', seq, 'body', body)
  end
end

local function advance(lane)
  local seq = oldest(lanes, lane)
  if seq then
    local _, person = read(seq)
    redis.call('ZADD', waiting, 0, person .. seq)
    admit(person)
  end
end

-- A claim stands while nobody has made a later attempt.
local function stands(id, attempt)
  local entry = redis.call('XPENDING', stream, group, id, id, 1)[1]
  return entry and entry[4] == tonumber(attempt)
end

local operations = {}

function operations.put(capacity, remembered, lane, person, body)
  local seen = KEYS[7]
  if redis.call('EXISTS', seen) == 1 then return 1 end
  if redis.call('HLEN', items) >= tonumber(capacity) then return 0 end
  local seq = string.format('%016d', redis.call('INCR', sequence))
  redis.call('SET', seen, 1, 'PX', remembered)
  redis.call('HSET', items, seq, lane .. person .. body)
  redis.call('ZADD', lanes, 0, lane .. seq)
  if oldest(lanes, lane) == seq then advance(lane) end
  return 1
end

function operations.reclaim(lease)
  local entry = redis.call('XPENDING', stream, group, 'IDLE', lease, '-', '+', 1)[1]
  if not entry then return false end
  local id, attempt = entry[1], entry[4] + 1
  local fields = redis.call('XCLAIM', stream, group, consumer, 0, id, 'RETRYCOUNT', attempt)[1][2]
  return {id, tostring(attempt), fields[4]}
end

function operations.renew(id, attempt)
  if not stands(id, attempt) then return 0 end
  redis.call('XCLAIM', stream, group, consumer, 0, id, 'RETRYCOUNT', attempt, 'JUSTID')
  return 1
end

function operations.finish(id, attempt)
  if not stands(id, attempt) then return 0 end
  local seq = redis.call('XRANGE', stream, id, id)[1][2][2]
  local lane, person = read(seq)
  redis.call('XACK', stream, group, id)
  redis.call('XDEL', stream, id)
  redis.call('HDEL', items, seq)
  redis.call('ZREM', lanes, lane .. seq)
  if redis.call('HINCRBY', in_hand, person, -1) <= 0 then redis.call('HDEL', in_hand, person) end
  admit(person)
  advance(lane)
  return 1
end

-- Checked every time, since Redis may have restarted empty.
if redis.call('EXISTS', stream) == 0 then
  redis.call('XGROUP', 'CREATE', stream, group, 0, 'MKSTREAM')
end
return operations[operation](unpack(ARGV, 3))
