"""Threads, forks, and the interpreter's exit."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from support import model_bytes, run_script, unary

import gltensor

LOADED = "model = gltensor.Model(SQUARE); x = np.full(model.inputs[0].shape, 3)\n"
SQUARED = "next(iter(model.run(x).values())).max()"


def test_threads_share_a_model_a_context_or_nothing():
    shared = gltensor.Model(unary("Neg"))

    def work(number):
        context = gltensor.Context() if number % 3 == 0 else None
        model = shared if number % 3 == 1 else gltensor.Model(unary("Neg"), context=context)
        for step in range(20):
            x = np.full(1 + step % 3, number * 100 + step, np.float32)
            assert (model.run(x)["y"] == -x).all()
            assert (gltensor.Texture.from_array(np.full((2, 2), step, np.uint8), context=context).read() == step).all()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(12)))


def test_other_threads_run_while_the_gpu_works():
    # Such an interval never takes the GIL from a thread, so the other one counts only if the run lets go of it.
    square = model_bytes("MatMul", {"a": ("float32", None), "b": ("float32", None)}, {"y": ("float32", None)})
    counted = run_script(f"""
        import time
        model, x, ticks = gltensor.Model({square!r}), np.ones((512, 512), np.float32), []
        model.run([x, x])
        def tick():
            while True:
                ticks.append(time.sleep(0.0001))
        sys.setswitchinterval(1000)
        threading.Thread(target=tick, daemon=True).start()
        before = len(ticks)
        for _ in range(10):
            model.run([x, x])
        print(len(ticks) - before)
    """)
    assert int(counted) > 0


def test_a_child_may_run_a_model_that_its_parent_only_loaded():
    script = LOADED + f"if os.fork(): assert os.wait()[1] == 0\nprint({SQUARED}, flush=True)"
    assert run_script(script) == "9.0\n9.0\n"


def test_a_child_of_a_parent_that_has_run_gets_an_error_and_exits():
    printed = run_script(f"""
        {LOADED}
        texture = gltensor.Texture(1, 1)
        {SQUARED}
        if os.fork() == 0:
            for use in (lambda: model.run(x), texture.read, gltensor.Context, gltensor.default_context):
                try:
                    use()
                except gltensor.Error as error:
                    print(error.code.name, "spawn" in str(error))
            del model, texture
            sys.exit()
        assert os.wait()[1] == 0
        print({SQUARED})
    """)
    assert printed == "INVALID_STATE True\n" * 4 + "9.0\n"


def test_the_interpreter_exits_with_objects_alive_and_threads_at_work():
    for _ in range(5):
        printed = run_script(f"""
            import atexit
            {LOADED}
            cycle = [gltensor.Context(), gltensor.Texture(4, 4)]
            cycle.append(cycle)
            started = threading.Barrier(4)
            def work(model):
                model.run(x)
                started.wait()
                while True:
                    model.run(x)
            for own in (model, model, gltensor.Model(SQUARE, context=gltensor.Context())):
                threading.Thread(target=work, args=[own], daemon=True).start()
            started.wait()
            atexit.register(lambda: print({SQUARED}))
        """)
        assert printed == "9.0\n"
