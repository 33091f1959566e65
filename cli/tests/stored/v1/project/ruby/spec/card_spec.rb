require "card"

RSpec.describe Card do
  it("has no holder") { expect(Card.holder(7)).to be_nil }
  it("is not issued") { expect(Card.holder(7)).to eq(nil) }

  it("prints as nothing") { expect(described_class.holder(8).to_s).to eq("") }
  it("is blank") { expect(described_class.holder(8).to_s).to eq('') }
end
