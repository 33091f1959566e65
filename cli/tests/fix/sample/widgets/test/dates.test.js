const { size } = require("../src/text");

test("spells September", () => {
	expect(size(new Date(2014, 8 /* Sep */, 1).toDateString())).not.toBe(0);
});

test("spells May", () => {
	expect(size(new Date(2014, 4 /* May */, 9).toDateString())).not.toBe(0);
});
