#version 330 core
// Shows a picture at any zoom, over a checkerboard. Both it and the target have their top row first.

uniform sampler2D picture;  // RGBA8 with straight alpha.
uniform vec2 origin;        // Where the picture's top left corner lies in the target.
uniform float zoom;         // Target pixels for each pixel of the picture.
uniform float checker_side;
uniform vec3 surround;

out vec4 colour;

vec4 premultiplied(ivec2 pixel) {
  vec4 texel = texelFetch(picture, pixel, 0);
  return vec4(texel.rgb * texel.a, texel.a);
}

// The mean over a rectangle, each pixel counting by its share of the area. Mipmaps would have to be rebuilt
// after every draw, and would blur more.
vec4 mean_over(vec2 low, vec2 high) {
  ivec2 first = ivec2(low), end = ivec2(ceil(high));
  vec4 sum = vec4(0.0);
  for (int y = first.y; y < end.y; ++y) {
    float rows = min(high.y, float(y + 1)) - max(low.y, float(y));
    for (int x = first.x; x < end.x; ++x) {
      sum += premultiplied(ivec2(x, y)) * rows * (min(high.x, float(x + 1)) - max(low.x, float(x)));
    }
  }
  return sum / ((high.x - low.x) * (high.y - low.y));
}

void main() {
  vec2 size = vec2(textureSize(picture, 0));
  vec2 centre = (gl_FragCoord.xy - origin) / zoom;
  // A picture thinner than one target pixel still gets one.
  if (any(lessThan(centre, vec2(0.0))) || any(greaterThanEqual(centre, max(size, 1.0 / zoom)))) {
    colour = vec4(surround, 1.0);
    return;
  }

  vec4 value = zoom >= 1.0 ? premultiplied(ivec2(centre))
                           : mean_over(max(centre - 0.5 / zoom, 0.0), min(centre + 0.5 / zoom, size));
  ivec2 square = ivec2(gl_FragCoord.xy / checker_side);
  float checker = ((square.x + square.y) & 1) == 0 ? 0.42 : 0.30;
  colour = vec4(value.rgb + checker * (1.0 - value.a), 1.0);
}
