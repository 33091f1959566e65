const { size } = require("../src/text");

describe("more", () => {
	test("measures a word", () => {
		expect(size("dock")).toBeGreaterThan(3);
	});
});
