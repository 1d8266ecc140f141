-- Takes, extends or gives up a lock, unless someone else has it.
local holder, lease = ARGV[1], tonumber(ARGV[2])
if (redis.call('GET', KEYS[1]) or holder) ~= holder then return 0 end
if lease > 0 then
  redis.call('SET', KEYS[1], holder, 'PX', lease)
else
  redis.call('DEL', KEYS[1])
end
return 1
