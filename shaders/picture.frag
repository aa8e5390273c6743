#version 330 core
// Shows a picture or a map at any zoom, over a checkerboard. Both it and the target have their top row first.

uniform sampler2D picture;  // RGBA8 or floats, with straight alpha.
uniform vec2 origin;        // Where the picture's top left corner lies in the target.
uniform float zoom;         // Target pixels for each pixel of the picture.
uniform float checker_side;
uniform vec3 surround;

// The members of Look, in look.hpp.
uniform int channel, mapping;
uniform float exposure_gain;
uniform bool is_linear, mark_clipping, mark_nan;
uniform vec2 range;
uniform vec3 ramp[5];
uniform vec3 nan_colour, over_colour, under_colour;

const int all_channels = 0, alpha_channel = 4, luma_channel = 5;
const int as_picture = 0, each_magnitude = 1, largest_magnitude = 2;

out vec4 colour;

bool met_nan = false;  // It is not averaged away, so that one such pixel shows at any zoom.

vec3 decoded(vec3 v) {
  vec3 m = abs(v);
  return sign(v) * mix(pow((m + 0.055) / 1.055, vec3(2.4)), m / 12.92, lessThanEqual(m, vec3(0.04045)));
}

vec3 encoded(vec3 v) {
  vec3 m = abs(v);
  return sign(v) * mix(1.055 * pow(m, vec3(1.0 / 2.4)) - 0.055, m * 12.92, lessThanEqual(m, vec3(0.0031308)));
}

vec4 isolated(vec4 texel) {
  if (channel == all_channels) return texel;
  if (channel == luma_channel) return vec4(vec3(dot(texel.rgb, vec3(0.2126, 0.7152, 0.0722))), 1.0);
  return vec4(vec3(texel[channel - 1]), 1.0);
}

vec3 exposed(vec3 v) {
  if (channel != alpha_channel && (is_linear || exposure_gain != 1.0)) {
    v = encoded((is_linear ? v : decoded(v)) * exposure_gain);
  }
  if (mark_clipping && any(greaterThanEqual(v, vec3(1.0)))) return over_colour;
  if (mark_clipping && any(lessThanEqual(v, vec3(0.0)))) return under_colour;
  return v;
}

vec3 mapped(vec3 v) {
  if (mapping == each_magnitude) return abs(v) / range.y;
  float value = mapping == largest_magnitude ? max(abs(v.r), max(abs(v.g), abs(v.b))) : (v.r + v.g + v.b) / 3.0;
  float along = 4.0 * clamp((value - range.x) / (range.y - range.x), 0.0, 1.0);
  int stop = min(int(along), 3);
  return mix(ramp[stop], ramp[stop + 1], along - float(stop));
}

vec4 premultiplied(ivec2 pixel) {
  vec4 texel = texelFetch(picture, pixel, 0);
  // By its bits, since a driver may assume that isnan() is false.
  uvec4 magnitude = floatBitsToUint(texel) & 0x7fffffffu;
  met_nan = met_nan || any(greaterThanEqual(magnitude, uvec4(0x7f800000u)));
  texel = isolated(mix(clamp(texel, -1e12, 1e12), vec4(0.0), greaterThan(magnitude, uvec4(0x7f800000u))));
  texel = clamp(mapping == as_picture ? vec4(exposed(texel.rgb), texel.a) : vec4(mapped(texel.rgb), 1.0), 0.0, 1.0);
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
  colour = vec4(mark_nan && met_nan ? nan_colour : value.rgb + checker * (1.0 - value.a), 1.0);
}
