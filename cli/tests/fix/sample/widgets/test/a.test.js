const { shout, size } = require("../src/text");

test("measures a word", () => {
	expect(size("dock")).toBeGreaterThan(3);
});

test("shouts 100% of a word", () => {
	expect(shout("dock")).toBe("DOCK");
});
test("shouts two words", () => {
	expect(shout("red bike")).toBe("RED BIKE");
});
