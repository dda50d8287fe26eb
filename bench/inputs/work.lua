-- Calls, arithmetic, tables, strings, sorting and garbage.
local function fibonacci(n)
  return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function sieve(limit)
  local composite, count = {}, 0
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local function words(count)
  local list, state = {}, 1
  for i = 1, count do
    state = state * 48271 % 2147483647
    list[i] = ("%x"):format(state)
  end
  table.sort(list)
  return select(2, table.concat(list, " "):gsub("%d%a+%d", string.upper))
end

local function series(count)
  local sum = 0.0
  for i = 1, count do sum = sum + math.sqrt(i) / (i * 0.5 + 1) end
  return ("%.6f"):format(sum)
end

print(fibonacci(30), sieve(1000000), size(tree(17)), words(60000), series(1500000))
