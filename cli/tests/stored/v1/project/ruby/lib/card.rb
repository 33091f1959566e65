module Card
  def self.holder(number)
    raise ArgumentError, "number" if number >= 1000
    nil
  end
end
