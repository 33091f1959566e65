module Tier
  def self.of(rides)
    rides > 9 ? :gold : :basic
  end

  def self.lines(text)
    text.lines.size
  end
end
