-- boundpermit's consume store, format version 2. Every operation is one run of this script.
-- No key has a time to live. A script that fails is not undone, so each write leaves a safe state.
local meta, reservations, completions, times, settled, unsettled, bodies = unpack(KEYS)
local operation, key = ARGV[1], ARGV[2]

-- A full server refuses a script's first write if that may need memory, and none after it. So this
-- write, which changes nothing, lets a full server finish and purge the records that it has.
local function write_even_if_full()
  redis.call('HDEL', meta, '')
end

-- Names the server whose replica this one was. It is empty after a restart, and if INFO is hidden.
local function former_primary()
  local info = redis.pcall('INFO', 'replication')
  local id = type(info) == 'string' and string.match(info, 'master_replid2:(%x+)') or ''
  return string.find(id, '[^0]') and id or ''
end

-- Sets a field on the replicas alone. One that is promoted still has it after a restart.
local function tag_replicas()
  if redis.set_repl and pcall(redis.set_repl, redis.REPL_REPLICA) then
    redis.call('HSET', meta, 'was_replica', '1')
    redis.set_repl(redis.REPL_NONE)
    redis.call('HDEL', meta, 'was_replica')
    redis.set_repl(redis.REPL_ALL)
  end
end

local version, mark, created_at, lost_at, loss, history, was_replica, unprotected = unpack(redis.call('HMGET', meta,
  'format_version', 'purged_through', 'created_at', 'lost_at', 'loss', 'history', 'was_replica', 'unprotected_through'))

if operation == 'open' and not version and ARGV[3] == 'true' then
  local now = ARGV[4]
  if redis.call('EXISTS', unpack(KEYS)) > 0 then
    redis.call('HSET', meta, 'lost_at', now, 'loss', 'Redis was found to have only some of the keys')
  end
  redis.call('HSET', meta, 'format_version', '2', 'created_at', now, 'history', former_primary())
  return {'created'}
elseif operation == 'open' and version == '1' then
  -- The results that it has are added to the key bodies later, a few at a time.
  -- Version 1 noted neither losses nor report-only nodes, so no earlier permit counts as never used.
  write_even_if_full()
  redis.call('HSET', meta, 'format_version', '2', 'history', former_primary(), 'bodies_cursor', '0',
    'unprotected_through', ARGV[4])
  return {}
elseif not version and (operation == 'reserve' or operation == 'marks') then
  return {}
elseif not version and operation ~= 'lost' then
  return redis.error_reply('the store is not there: the server has lost its data, or never had it')
elseif version == '1' and (operation == 'find' or operation == 'unsettled' or operation == 'resolve') then
  -- An operator may work on a store that has not been migrated.
elseif version and version ~= '2' then
  return redis.error_reply('the store has format version ' .. version .. ', and this release reads 2')
end
local purged_through = tonumber(mark) or -math.huge

local function is_promoted(primary)
  return was_replica or (primary ~= '' and primary ~= history)
end

-- Tells whether a record is there, or was purged.
local function has(id, expiry)
  return id == '' or tonumber(expiry) <= purged_through or redis.call('HEXISTS', reservations, id) == 1
end

-- Returns a record's expiry, and the last second through which it is kept; nothing if there is none.
local function times_of(id)
  return string.match(redis.call('HGET', times, id) or '', '(%S+) (%S+)')
end

local function purge(now, most)
  local due = redis.call('ZRANGEBYSCORE', settled, '-inf', '(' .. now, 'LIMIT', '0', most)
  for _, id in ipairs(due) do
    write_even_if_full()
    local expiry = times_of(id)
    if expiry and tonumber(expiry) > purged_through then
      redis.call('HSET', meta, 'purged_through', expiry)
      purged_through = tonumber(expiry)
    end
    redis.call('ZREM', settled, id)
    redis.call('ZREM', bodies, id)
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

-- Lists the bodies of some results that version 1 stored, and tells whether more remain.
local function list_migrated_bodies()
  local cursor = redis.call('HGET', meta, 'bodies_cursor')
  if not cursor then
    return false
  end
  local next_cursor, entries = unpack(redis.call('HSCAN', times, cursor, 'COUNT', 200))
  for i = 1, #entries, 2 do
    if redis.call('HEXISTS', completions, entries[i]) == 1 then
      redis.call('ZADD', bodies, string.match(entries[i + 1], '%S+'), entries[i])
    end
  end
  if next_cursor == '0' then
    redis.call('HDEL', meta, 'bodies_cursor')
  else
    redis.call('HSET', meta, 'bodies_cursor', next_cursor)
  end
  return next_cursor ~= '0'
end

if operation == 'reserve' then
  local reservation, expiry, keep_until, now, created_by, lost_by, last, last_expiry, read_only, unprotected_by =
    unpack(ARGV, 3)
  purge(now, '8')
  if tonumber(expiry) <= purged_through then
    return {'purged'}
  elseif redis.call('HEXISTS', reservations, key) == 1 then
    return record(key)
  elseif (created_at and tonumber(created_at) > tonumber(created_by))
      or (lost_at and tonumber(lost_at) > tonumber(lost_by))
      or (unprotected and tonumber(unprotected) > tonumber(unprotected_by))
      or not has(last, last_expiry) or is_promoted(former_primary()) then
    return {}
  end
  tag_replicas()
  redis.call('HSET', reservations, key, reservation)
  redis.call('HSET', times, key, expiry .. ' ' .. keep_until)
  if read_only == 'true' then
    -- It needs no operator whatever its outcome, so it can be purged from the start.
    redis.call('ZADD', settled, keep_until, key)
  else
    redis.call('ZADD', unsettled, '0', key)
  end
  return {'granted'}
elseif operation == 'probe' then
  -- It is the script's first write, so a full server refuses it as it refuses a reservation.
  redis.call('HSET', meta, 'probe', '')
  redis.call('HDEL', meta, 'probe')
elseif operation == 'marks' then
  -- A replica refuses this write, and so is never believed.
  write_even_if_full()
  local primary = former_primary()
  local state = is_promoted(primary) and 'promoted' or has(key, ARGV[3]) and 'whole' or 'went-back'
  if state == 'whole' then
    tag_replicas()
  end
  return {state, created_at or '', lost_at or '', loss or '', primary}
elseif operation == 'lost' then
  write_even_if_full()
  local at = lost_at and tonumber(lost_at) > tonumber(ARGV[3]) and lost_at or ARGV[3]
  redis.call('HSET', meta, 'format_version', '2', 'lost_at', at, 'loss', ARGV[4], 'history', ARGV[5])
  redis.call('HDEL', meta, 'was_replica')
elseif operation == 'unprotected' then
  -- Sets the time if one is given, and answers it. A replica refuses the write, and so is never believed.
  write_even_if_full()
  if ARGV[3] and ARGV[3] ~= unprotected then
    redis.call('HSET', meta, 'unprotected_through', ARGV[3])
  end
  return {ARGV[3] or unprotected or ''}
elseif operation == 'complete' then
  write_even_if_full()
  local expiry, keep_until = times_of(key)
  if keep_until and redis.call('HSETNX', completions, key, ARGV[3]) == 1 then
    redis.call('ZADD', bodies, expiry, key)
    return finish(ARGV[4], keep_until)
  end
elseif operation == 'resolve' then
  write_even_if_full()
  if redis.call('ZSCORE', unsettled, key) then
    local _, keep_until = times_of(key)
    redis.call('ZREM', bodies, key)
    redis.call('HSET', completions, key, ARGV[3])
    return finish(ARGV[4], math.max(tonumber(keep_until), tonumber(ARGV[5])))
  end
elseif operation == 'bodies' then
  -- Answers whether to ask again, and then the key, the hash and the text of each result.
  write_even_if_full()
  local reply, bytes = {list_migrated_bodies() and 'more' or ''}, 0
  for _, id in ipairs(redis.call('ZRANGEBYSCORE', bodies, '-inf', '(' .. ARGV[3], 'LIMIT', '0', ARGV[4])) do
    local completion = redis.call('HGET', completions, id) or ''
    for _, part in ipairs({id, redis.sha1hex(completion), completion}) do
      reply[#reply + 1] = part
    end
    bytes = bytes + #completion
    if bytes >= tonumber(ARGV[5]) then
      break
    end
  end
  return reply
elseif operation == 'drop' then
  -- A result that was resolved since it was read has another hash, and stays.
  for i = 3, #ARGV, 3 do
    local completion = redis.call('HGET', completions, ARGV[i])
    redis.call('ZREM', bodies, ARGV[i])
    if completion and redis.sha1hex(completion) == ARGV[i + 1] then
      redis.call('HSET', completions, ARGV[i], ARGV[i + 2])
    end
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
