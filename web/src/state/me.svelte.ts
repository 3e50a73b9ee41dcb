/** Who is logged in. */
class Me {
  person = $state.raw<{ id: number; name: string; role: "organiser" | "expert" | "volunteer" }>({
    id: 1,
    name: "",
    role: "organiser",
  });
}

export const me = new Me();
