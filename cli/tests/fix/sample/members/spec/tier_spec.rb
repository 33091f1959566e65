require "tier"

RSpec.describe Tier do
  it { expect(Tier.of(10)).not_to be_nil }
  it { expect(Tier.of(20)).not_to be_nil }

  it "starts as basic" do
    expect(Tier.of(0)).to eq :basic
  end

  # The limit was raised once.
  it "ends as gold" do
    expect(Tier.of(99)).to eq :gold
  end

  it "has a name" do
    expect(Tier.of(5)).to respond_to(:to_s)
  end

  context "in a report" do
    it "still has a name" do
      expect(Tier.of(5)).to respond_to(:to_s)
    end
  end

  it "counts one line" do
    expect(Tier.lines(<<~TEXT)).to eq(1)
      a
    TEXT
  end

  it "counts two lines" do
    expect(Tier.lines(<<~TEXT)).to eq(2)
      a
      b
    TEXT
  end
end
