const { size } = require("../src/text");

describe("again", () => {
	test("measures", () => {
		expect(size("dock")).toBeGreaterThan(3);
	});
});
