--[==[ Strings, ]] bits
and jumps. ]==]
local page = [=[
one [[two]] three]=]
local escapes = "\65\0\1\x41\u{1F600}\z
                 \"end\"\n"
local function hash(text)
  local sum, i = 0x1p4, 1
  repeat
    sum = (sum << 5 ~ text:byte(i)) & ~0 | 1 >> 2
    i = i + 1
  until i > #text
  return sum % 1e3
end
for word in page:gmatch "%a+" do
  do
    if #word < 4 and word ~= escapes then goto continue end
    print(("%s=%d"):format(word, hash(word)))
    ::continue::
  end
end
while false do local file <close> = nil end
return { hash = hash, [true] = function() return -.5 end }
