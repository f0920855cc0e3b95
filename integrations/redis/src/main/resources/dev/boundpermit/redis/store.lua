-- boundpermit's consume store, format version 1. Every operation is one run of this script.
-- No key has a time to live. A script that fails is not undone, so each write leaves a safe state.
local meta, reservations, completions, times, settled, unsettled = unpack(KEYS)
local operation, key = ARGV[1], ARGV[2]

if operation == 'create' and redis.call('EXISTS', unpack(KEYS)) == 0 then
  redis.call('HSET', meta, 'format_version', '1')
end
local version, mark = unpack(redis.call('HMGET', meta, 'format_version', 'purged_through'))
if not version then
  return redis.error_reply('the store is not there: the server has lost its data, or never had it')
elseif version ~= '1' then
  return redis.error_reply('the store has format version ' .. version .. ', and this release reads 1')
end
local purged_through = tonumber(mark) or -math.huge

-- Returns a record's expiry, and the last second through which it is kept; nothing if there is none.
local function times_of(id)
  return string.match(redis.call('HGET', times, id) or '', '(%S+) (%S+)')
end

local function purge(now, most)
  local due = redis.call('ZRANGEBYSCORE', settled, '-inf', '(' .. now, 'LIMIT', '0', most)
  for _, id in ipairs(due) do
    local expiry = times_of(id)
    if tonumber(expiry) > purged_through then
      redis.call('HSET', meta, 'purged_through', expiry)
      purged_through = tonumber(expiry)
    end
    redis.call('ZREM', settled, id)
    for _, hash in ipairs({reservations, completions, times}) do
      redis.call('HDEL', hash, id)
    end
  end
  return #due
end

local function record(id)
  return {redis.call('HGET', reservations, id) or '', redis.call('HGET', completions, id) or ''}
end

local function finish(is_settled, keep_until)
  if is_settled == 'true' then
    redis.call('ZADD', settled, keep_until, key)
    redis.call('ZREM', unsettled, key)
  end
  return {'done'}
end

if operation == 'reserve' then
  local reservation, expiry, keep_until, now = unpack(ARGV, 3)
  purge(now, '8')
  if tonumber(expiry) <= purged_through then
    return {'purged'}
  elseif redis.call('HSETNX', reservations, key, reservation) == 0 then
    return record(key)
  end
  redis.call('HSET', times, key, expiry .. ' ' .. keep_until)
  redis.call('ZADD', unsettled, '0', key)
  return {'granted'}
elseif operation == 'complete' then
  local _, keep_until = times_of(key)
  if keep_until and redis.call('HSETNX', completions, key, ARGV[3]) == 1 then
    return finish(ARGV[4], keep_until)
  end
elseif operation == 'resolve' then
  if redis.call('ZSCORE', unsettled, key) then
    local _, keep_until = times_of(key)
    redis.call('HSET', completions, key, ARGV[3])
    return finish(ARGV[4], math.max(tonumber(keep_until), tonumber(ARGV[5])))
  end
elseif operation == 'find' then
  return record(key)
elseif operation == 'unsettled' then
  local records = {}
  for _, id in ipairs(redis.call('ZRANGEBYLEX', unsettled, '(' .. key, '+', 'LIMIT', 0, ARGV[3])) do
    for _, part in ipairs(record(id)) do
      records[#records + 1] = part
    end
  end
  return records
elseif operation == 'purge' then
  return {tostring(purge(ARGV[3], ARGV[4]))}
end
return {}
