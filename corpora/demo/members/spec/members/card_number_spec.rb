RSpec.describe Members::CardNumber do
  [
    ["lower case", "bk4821", "BK4821"],
    ["spaces", "BK 48 21", "BK4821"],
    ["nothing at all", "", ""],
    ["small letters", "bk4821", "BK4821"]
  ].each do |label, typed, tidy|
    it "tidies #{label}" do
      expect(described_class.tidy(typed)).to eq(tidy)
    end
  end

  it "drops the hyphen that is printed on the card" do
    number = described_class.tidy("BK-4821")
    expect(number).to eq("BK4821")
  end

  it "accepts a number copied from the card" do
    expect(described_class.tidy("BK-4821")).to eq("BK4821")
  end
end
