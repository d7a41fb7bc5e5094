// A turn costs a fraction of a fen, so small sums keep their digits.

export const money = (yuan) => `¥${yuan.toFixed(yuan > 0 && yuan < 0.1 ? 4 : 2)}`;
