# Jobs that only sleep. With --config port=N, each first asks the autoscaler on that port for room on its kind of machine,
# and holds that room until it ends.
SAMPLES = [f"s{i}" for i in range(int(config["samples"]))]
ASK = "exec 3<>/dev/tcp/127.0.0.1/{config[port]}; echo {resources.machine_type} {threads} {resources.mem_mb} >&3; read <&3; "
JOB = (ASK if "port" in config else "") + "sleep {params.seconds}; touch {output}"


rule report:
    input: expand("{sample}.vcf", sample=SAMPLES)
    output: "report.txt"
    resources: mem_mb=500
    params: seconds=2
    shell: JOB


rule index:
    output: "index.txt"
    resources: mem_mb=12000
    params: seconds=3
    shell: JOB


rule align:
    input: "index.txt"
    output: "{sample}.bam"
    threads: 2
    resources: mem_mb=1500
    params: seconds=lambda wildcards: [4, 5, 4.2, 4.6][SAMPLES.index(wildcards.sample) % 4]
    shell: JOB


rule call:
    input: "{sample}.bam"
    output: "{sample}.vcf"
    resources: mem_mb=1000
    params: seconds=3
    shell: JOB
