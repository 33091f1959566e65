const { availabilityBadge } = require('../src/badge');

test('marks an empty station', () => {
  const badge = availabilityBadge(0);
  expect(badge).toBe('Station empty');
});

test('refuses a negative count', () => {
  expect(() => availabilityBadge(-1)).toThrow(RangeError);
});

describe('on a partner site', () => {
  it('says that nothing is left', () => {
    const text = availabilityBadge(0);
    expect(text).toBe("Station empty");
  });
});
