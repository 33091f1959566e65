RSpec.describe Members::Loyalty do
  it "rewards a short hop" do
    expect(described_class.points(7)).to eq(1)
  end

  it "rewards a commute" do
    expect(described_class.points(35)).to eq(7)
  end

  it "rewards a day out" do
    expect(described_class.points(240)).to eq(48)
  end
end
