RSpec.describe Members::Membership do
  subject(:membership) { described_class.new(age: 34) }

  it "admits a rider of sixteen" do
    expect(described_class.new(age: 16)).to be_a(described_class)
  end

  it "turns away a rider of fifteen" do
    expect { described_class.new(age: 15) }.to raise_error(described_class::TooYoung)
  end

  it "is active from the start" do
    expect(membership.active?).to be(true)
  end

  describe "#pause" do
    it "records the length of the pause" do
      membership.pause(4)
      expect(membership.paused_weeks).to eq(4)
    end

    it "suspends the membership" do
      membership.pause(6)
      expect(membership.active?).to be(false)
    end

    context "when the rider goes on holiday" do
      it "is no longer active" do
        membership.pause 6
        expect(membership.active?).to be false
      end
    end
  end
end
