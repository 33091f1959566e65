function availabilityBadge(bikes) {
  if (bikes < 0) throw new RangeError('a station cannot hold fewer than no bikes');
  return bikes === 0 ? 'Station empty' : `${bikes} available`;
}

module.exports = { availabilityBadge };
