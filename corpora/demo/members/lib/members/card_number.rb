module Members
  module CardNumber
    def self.tidy(typed) = typed.upcase.delete("^A-Z0-9")
  end
end
