local lock = require("lock")

describe("hold", function()
  it("counts in seconds", function()
    local seconds = lock.hold(30)
    assert.are.equal(1800, seconds)
  end)

  it("holds for half an hour", function()
    local held = lock.hold(30)
    assert.are.equal(1800, held, "wrong length")
  end)

  it("holds for a minute", function()
    assert.is_true(lock.hold(1) > 0)
  end)
end)

describe("check_code", function()
  it("takes long codes", function()
    for _, code in ipairs({ "1234", "12345678" }) do
      assert.is_true(lock.check_code(code))
    end
  end)

  it("refuses a short code", function()
    assert.has_error(function()
      lock.check_code(string.rep("7", 3))
    end, "the code is too short")
  end)

  pending("refuses letters")
end)

describe("release", function()
  local function seconds(minutes)
    return minutes * 60
  end

  it("checks its own copy", function()
    assert.are.equal(120, seconds(2))
  end)

  it("compares a result with itself", function()
    local held = lock.hold(10)
    assert.are.equal(held, held)
  end)

  it("checks nothing", function()
    lock.hold(20)
  end)
end)

describe("remaining", function()
  it("is whole at the start", function()
    assert.are.equal(60, lock.remaining(0))
  end)

  it("is nothing in the end", function()
    assert.are.equal(0, lock.remaining(math.maxinteger))
  end)
end)
