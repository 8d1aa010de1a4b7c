# Generated inputs, for each workflow that finds none.


for demo in (each for each in PLANS if each.is_demo):

    rule:
        """Generate small inputs with planted structure."""
        name:
            "demo" if demo is plan else f"{demo.target}_demo"
        output:
            [str(path) for paths in demo.inputs.values() for path in paths],
        log:
            f"{demo.home}/logs/demo.log",
        benchmark:
            f"{demo.home}/logs/demo.tsv"
        conda:
            ENVIRONMENT
        resources:
            mem_mb=500,
        params:
            code=code("demo", demo.demo_module),
            demo={"module": demo.demo_module, "folder": str(demo.folder)},
        script:
            "../scripts/demo.py"
