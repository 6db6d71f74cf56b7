// Distances on a sphere, in double precision.
//@ global 200000
//@ out double 200000
//@ in double 400000 -1.5 1.5
//@ tolerance 1e-12
kernel void run(global double *distance, global const double2 *places) {
  double2 place = places[get_global_id(0)];
  double north = sin((place.x - 0.9) / 2), east = sin((place.y - 0.1) / 2);
  distance[get_global_id(0)] = 12742 * asin(sqrt(north * north + cos(place.x) * cos(0.9) * east * east));
}
