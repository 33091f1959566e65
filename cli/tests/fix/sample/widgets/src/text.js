exports.shout = (text) => text.toUpperCase();
exports.size = (text) => text.length;
