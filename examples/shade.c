int shade(unsigned pixel, int light) {
  int green = (pixel >> 8 & 255) + 8 * light;
  return green < 0 ? 0 : green > 255 ? 255 : green; }
