RSpec.describe Members::Plan do
  { casual: 0, commuter: 1_900, family: 3_400 }.each do |plan, cents|
    it "charges #{cents} cents for the #{plan} plan" do
      expect(described_class.monthly_cents(plan)).to eq(cents)
    end
  end

  it "refuses a plan that is not on offer" do
    expect { described_class.monthly_cents(:platinum) }.to raise_error(ArgumentError)
  end

  it "starts riders on the casual plan" do
    expect(described_class.default).to eq(:casual)
  end
end
